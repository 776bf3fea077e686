package mcpclient

import (
	"maps"
	"regexp"
	"slices"

	"sidepocket/backend/base/safetext"
)

// holdsValue is true of the keywords whose content is data, however much it may look like a schema.
func holdsValue(keyword string) bool {
	return slices.Contains([]string{"const", "default", "enum", "examples"}, keyword)
}

// subschemas lists what may be a schema, or a list of them, inside one.
func subschemas(schema node) (inner []any) {
	for keyword, value := range schema {
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			byName, _ := value.(node)
			inner = slices.AppendSeq(inner, maps.Values(byName))
		default:
			if !holdsValue(keyword) {
				inner = append(inner, value)
			}
		}
	}
	return inner
}

// mendKeywords drops what is not JSON Schema 2020-12, since a provider refuses the whole request for one such keyword.
func mendKeywords(schema node) {
	if _, isTuple := schema["items"].([]any); isTuple { // Draft 7's form.
		delete(schema, "items")
		delete(schema, "additionalItems")
	}
	for _, keyword := range []string{"type", "required"} {
		if list, ok := schema[keyword].([]any); ok {
			schema[keyword] = distinctTexts(list)
		}
	}
	maps.DeleteFunc(schema, func(keyword string, value any) bool { return !usable(keyword, value) })
	for _, keyword := range []string{"description", "title"} { // Outside text, which a model reads beside the tool's own.
		if text, ok := schema[keyword].(string); ok {
			schema[keyword] = safetext.Defang(safetext.Line(text, maxSchemaBytes))
		}
	}
	if schema["items"] == nil && slices.Contains(oneOrMany(schema["type"]), any("array")) { // OpenAI insists.
		schema["items"] = node{}
	}
}

func usable(keyword string, value any) bool {
	list, isList := value.([]any)
	text, isText := value.(string)
	switch keyword {
	case "const", "default":
		return true
	case "$id", "$dynamicRef": // Without these, every reference is a path from the root, which grounded can follow.
		return false
	case "type":
		known := []any{"object", "array", "string", "number", "integer", "boolean", "null"}
		types := oneOrMany(value)
		return len(types) > 0 && !slices.ContainsFunc(types, func(name any) bool { return !slices.Contains(known, name) })
	case "pattern": // Go has no lookahead, which JavaScript's patterns for mail addresses use.
		_, err := regexp.Compile(text)
		return isText && err == nil
	case "anyOf", "oneOf", "allOf", "prefixItems", "enum":
		return len(list) > 0
	case "required", "examples":
		return isList
	case "exclusiveMinimum", "exclusiveMaximum": // Draft 4 has booleans.
		_, isNumber := value.(float64)
		return isNumber
	}
	return value != nil
}

func oneOrMany(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func distinctTexts(list []any) []any {
	kept := []any{}
	for _, value := range list {
		if _, isText := value.(string); isText && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}
