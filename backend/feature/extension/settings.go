package extension

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/setting"
)

const (
	mostSettings   = 30
	maxSettingText = 4096
)

var settingName = regexp.MustCompile(`^[A-Za-z]\w{0,39}$`)

// field is a setting as a module declares it.
type field struct {
	SettingField
	Default any `json:"default"`
}

func checkSettings(_ context.Context, fields []field) (any, error) {
	if len(fields) > mostSettings {
		return nil, fault.New(fault.Invalid, "A module can have %d settings.", mostSettings)
	}
	for i, f := range fields {
		var problem string
		switch {
		case !settingName.MatchString(f.Name) || slices.ContainsFunc(fields[:i], func(other field) bool { return other.Name == f.Name }):
			problem = "needs a name of its own, of up to 40 letters, digits and _"
		case f.Label == "":
			problem = "needs a label"
		case !slices.Contains([]string{"boolean", "text", "number", "choice"}, f.Type):
			problem = "needs one of the types boolean, text, number and choice"
		case f.Secret && f.Type != "text":
			problem = "must be text to be secret"
		case f.Type == "choice" && len(f.Choices) == 0:
			problem = "needs choices"
		case f.Min != nil && f.Max != nil && *f.Min > *f.Max:
			problem = "has a min above its max"
		case f.Default != nil && f.wants(f.Default) != "":
			problem = "needs a default that is " + f.wants(f.Default)
		default:
			continue
		}
		return nil, fault.New(fault.Invalid, "The setting %q %s.", f.Name, problem)
	}
	return nil, nil
}

// wants says what a value must be, or is "" when it fits.
func (f field) wants(value any) string {
	text, isText := value.(string)
	number, isNumber := value.(float64)
	_, isBoolean := value.(bool)
	switch {
	case f.Type == "boolean" && !isBoolean:
		return "true or false"
	case f.Type == "text" && (!isText || utf8.RuneCountInString(text) > maxSettingText):
		return fmt.Sprintf("text of up to %d characters", maxSettingText)
	case f.Type == "choice" && (!isText || !slices.ContainsFunc(f.Choices, func(c Choice) bool { return c.Value == text })):
		return "one of its choices"
	case f.Type != "number":
	case !isNumber:
		return "a number"
	case f.Min != nil && number < *f.Min:
		return fmt.Sprintf("at least %v", *f.Min)
	case f.Max != nil && number > *f.Max:
		return fmt.Sprintf("at most %v", *f.Max)
	}
	return ""
}

// inKeychain stands in the stored values for a secret. It fits no field.
type inKeychain struct{}

// account is where a setting is stored, here and in the keychain.
func account(module, key string) string { return "extension:" + module + ":" + key }

// valueOf gives the person's value, or the default when there is none or it no longer fits. For a secret it only says whether it is set.
func (s *Service) valueOf(module string, f field) (value any, set bool) {
	value = s.values.Get()[account(module, f.Name)]
	if _, kept := value.(object); f.Secret {
		return nil, kept
	}
	if f.wants(value) != "" {
		return f.Default, false
	}
	return value, true
}

func (v *version) setting(ctx context.Context, f field) (any, error) {
	value, set := v.service.valueOf(v.name, f)
	switch {
	case !f.Secret:
		return value, nil
	case set:
		return v.service.Keychain.Get(ctx, account(v.name, f.Name))
	}
	return f.Default, nil
}

func (v *version) shownSettings() []SettingField {
	shown := []SettingField{}
	for _, f := range v.Settings {
		value, set := v.service.valueOf(v.name, f)
		encoded, _ := json.Marshal(value) // It was JSON before.
		f.Value, f.Set, f.Choices = string(encoded), set, append([]Choice{}, f.Choices...)
		shown = append(shown, f.SettingField)
	}
	return shown
}

// SetSetting stores a setting of a module that runs. null restores the default.
func (s *Service) SetSetting(ctx context.Context, name, key, valueJSON string) error {
	s.Ready(ctx)
	v, err := s.use(name)
	if err != nil {
		return err
	}
	defer v.calls.Done()
	index := slices.IndexFunc(v.Settings, func(f field) bool { return f.Name == key })
	if index < 0 {
		return fault.New(fault.NotFound, "The extension %s has no setting %q.", name, key)
	}
	f := v.Settings[index]
	var value any
	if json.Unmarshal([]byte(valueJSON), &value) != nil || (value != nil && f.wants(value) != "") {
		return fault.New(fault.Invalid, "%s must be %s.", f.Label, f.wants(value))
	}
	if err := s.keep(ctx, name, f, value); err != nil {
		return err
	}
	s.Events.Publish(Changed{})
	s.Events.Publish(SettingsChanged{Module: name})
	v.tell(ctx, "tell", object{"topic": "settings"})
	return nil
}

func (s *Service) keep(ctx context.Context, module string, f field, value any) (err error) {
	s.keeping.Lock()
	defer s.keeping.Unlock()
	values, key := s.values.Get(), account(module, f.Name)
	_, wasSecret := values[key].(object)
	if secret, _ := value.(string); f.Secret && secret != "" {
		value, err = inKeychain{}, s.Keychain.Set(ctx, key, secret)
	} else if wasSecret {
		err = s.Keychain.Delete(ctx, key)
	}
	if err != nil {
		return err
	}
	return setting.Put(s.values, key, value)
}
