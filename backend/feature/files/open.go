package files

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/textfile"
)

// The ways to hand a file to another program.
const (
	InApp    = "app"
	InEditor = "editor"
	InFolder = "folder"
)

// documents lists the kinds that no system runs, installs or follows when they are opened. Scripts are not among them, nor files with macros.
const documents = ".txt .md .markdown .log .json .yaml .yml .toml .csv .tsv .pdf .docx .xlsx .pptx .odt .ods .odp .epub .html .htm " +
	".png .jpg .jpeg .gif .webp .bmp .tif .tiff .heic .avif .svg .mp3 .wav .flac .ogg .m4a .mp4 .mov .webm .mkv .avi"

// launchers lists how programs, scripts, shortcuts and installers begin, since a system may go by that rather than by the name.
var launchers = []string{"\x7fELF", "MZ", "#!", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "book\x00\x00\x00\x00mark", "L\x00\x00\x00\x01\x14\x02\x00",
	"!<arch>\n", "\xed\xab\xee\xdb", "hsqs", "xar!", "[Flatpak Re"}

// isJar goes by an archive's first entry, as systems do: by its name, or by the mark after that.
func isJar(head []byte) bool {
	const lengthAt, nameAt = 26, 30
	if len(head) < nameAt || !bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return false
	}
	end := min(nameAt+int(binary.LittleEndian.Uint16(head[lengthAt:])), len(head))
	name := string(head[nameAt:end])
	return end == len(head) || name == "META-INF/" || name == "META-INF/MANIFEST.MF" || bytes.HasPrefix(head[end:], []byte("\xfe\xca"))
}

// editors are tried in this order. Each takes a file's path, and does nothing but show it.
var editors = strings.Fields("code cursor codium zed zeditor subl kate gnome-text-editor gedit xed pluma mousepad kwrite featherpad gvim")

func mayOpen(at place, head []byte) error {
	begins := func(start string) bool { return bytes.HasPrefix(head, []byte(start)) }
	if !hasEnding(at.name, documents) || at.info.Mode()&0o111 != 0 || slices.ContainsFunc(launchers, begins) || isJar(head) || bytes.Contains(head, []byte("[Desktop Entry]")) {
		return fault.New(fault.Refused, "%s is not a plain document, and opening it might run it.", at.name).Fix("Use Show in folder.")
	}
	return nil
}

func mayEdit(at place, head []byte) error {
	if _, err := textfile.Decode(head, ""); err != nil || bytes.HasPrefix(head, []byte("%PDF")) || hasEnding(at.name, ".code-workspace .sublime-project .sublime-workspace") {
		return fault.New(fault.Refused, "%s is not plain text.", at.name).Fix("Use Show in folder.")
	}
	return nil
}

// Opener gives the command that shows a file in one of the ways, or refuses to.
func (s *Service) Opener(ctx context.Context, person string, id int64, name, way string) ([]string, error) {
	if way == InFolder {
		at, err := s.find(ctx, person, id, name)
		if err != nil {
			return nil, err
		}
		return opener(runtime.GOOS, way, at, os.Getenv)
	}
	at, file, err := s.openFile(ctx, person, id, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	may := mayOpen
	if way == InEditor {
		may = mayEdit
	}
	if err := may(at, headOf(file)); err != nil {
		return nil, err
	}
	return opener(runtime.GOOS, way, at, os.Getenv)
}

func opener(system, way string, at place, getenv func(string) string) ([]string, error) {
	path := at.absolute()
	if way == InEditor {
		return editor(system, at, getenv)
	}
	if way == InFolder && system == "darwin" { // To open a folder there may be to start an app.
		return []string{"/usr/bin/open", "-R", path}, nil
	}
	if way == InFolder {
		if !at.info.IsDir() {
			path = filepath.Dir(path)
		}
		path += string(filepath.Separator) // Or Windows might take it for a program of that name.
	}
	switch system {
	case "darwin":
		return []string{"/usr/bin/open", path}, nil
	case "windows":
		return []string{filepath.Join(getenv("SystemRoot"), "System32", "rundll32.exe"), "url.dll,FileProtocolHandler", path}, nil
	}
	if program := installed("xdg-open", at.dir, getenv); program != "" {
		return []string{program, path}, nil
	}
	return nil, fault.New(fault.NotFound, "xdg-open is missing, so files cannot open in other programs.").Fix("Install xdg-utils.")
}

// editor prefers the one that VISUAL or EDITOR names, if that has a window.
func editor(system string, at place, getenv func(string) string) ([]string, error) {
	named := slices.DeleteFunc(strings.Fields(getenv("VISUAL")+" "+getenv("EDITOR")), func(word string) bool { return !slices.Contains(editors, filepath.Base(word)) })
	for _, name := range append(named, editors...) {
		program := installed(filepath.Base(name), at.dir, getenv)
		// A batch file would read commands in the file's name. The editor itself lies in the folder above.
		if hasEnding(program, ".cmd .bat") {
			program, _ = exec.LookPath(filepath.Join(filepath.Dir(filepath.Dir(program)), filepath.Base(name)+".exe")) // Then it is "".
		}
		if program != "" {
			return []string{program, at.absolute()}, nil
		}
	}
	switch system {
	case "darwin":
		return []string{"/usr/bin/open", "-t", at.absolute()}, nil
	case "windows":
		return []string{filepath.Join(getenv("SystemRoot"), "System32", "notepad.exe"), at.absolute()}, nil
	}
	return nil, fault.New(fault.NotFound, "No editor was found.").Fix("Install one, such as VS Code, Zed, Kate or GNOME Text Editor.")
}

// installed finds a program on the PATH, but never in the session's folder.
func installed(name, dir string, getenv func(string) string) string {
	for _, each := range filepath.SplitList(getenv("PATH")) {
		found, err := exec.LookPath(filepath.Join(each, name))
		if err == nil && filepath.IsAbs(each) && !folder.Holds(dir, folder.Resolve("", each)) && !folder.Holds(dir, folder.Resolve("", found)) {
			return found
		}
	}
	return ""
}
