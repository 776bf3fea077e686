version: "2"

run:
  build-tags: [desktop, production, webkit2_41, sqlite_fts5, live, installed, wine]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    revive:
      rules:
        - name: package-comments
        - name: exported
          arguments: [disableStutteringCheck]
        - name: unused-parameter
        - name: indent-error-flow
        - name: redefines-builtin-id
  exclusions:
    # Closing what was only read, and printing, have no error worth handling.
    presets: [std-error-handling]
    paths: [frontend/node_modules]

formatters:
  enable: [gofmt]
