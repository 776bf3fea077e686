package agent

import (
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// toolSchema is a tool's schema as a model reads it, and ready to validate arguments. Nothing changes either.
type toolSchema struct {
	encoded json.RawMessage
	*jsonschema.Resolved
}

// inferred holds the toolSchema of each struct of arguments.
var inferred sync.Map

func infer(args reflect.Type) toolSchema {
	if known, ok := inferred.Load(args); ok {
		return known.(toolSchema)
	}
	schema, err := jsonschema.ForType(args, nil)
	if err != nil {
		panic(fmt.Sprintf("the arguments %v: %v", args, err)) // They are fixed at compile time.
	}
	// Models add stray fields, and some providers reject type lists such as ["null", "array"].
	schema.AdditionalProperties = nil
	for _, property := range schema.Properties {
		if len(property.Types) > 0 {
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
	}
	var made toolSchema
	made.encoded, _ = json.Marshal(schema) // An inferred schema always encodes.
	if schema.Type == "object" {
		made.Resolved, _ = schema.Resolve(nil) // Checked reports one that stays unresolved.
	}
	inferred.Store(args, made)
	return made
}
