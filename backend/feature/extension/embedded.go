package extension

import (
	"embed"
	"strings"
)

//go:embed types/*.d.ts prelude packages
var embedded embed.FS

func source(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		data, _ := embedded.ReadFile(name) // The names are constants.
		text.Write(data)
	}
	return text.String()
}

// prelude is the JavaScript that makes host and web, and holds a module's functions.
func prelude() string {
	var names []string
	for name := range strings.FieldsSeq("base host documents tasks env page web install work") {
		names = append(names, "prelude/"+name+".js")
	}
	return source(names...)
}

// packages is what a module can import by name, besides Node's modules.
func packages() map[string]string {
	schema := source("packages/schema.js")
	return map[string]string{
		"@earendil-works/pi-durable":       source("packages/durable.js"),
		"@earendil-works/pi-durable/tools": source("packages/tools.js"), "@earendil-works/pi-durable/env": source("packages/env.js"),
		"@earendil-works/pi-ai": schema, "@earendil-works/pi-schema": schema, "@sinclair/typebox": schema, "typebox": schema,
	}
}
