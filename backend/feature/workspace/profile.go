package workspace

import (
	"regexp"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

const maxProfileValue = 300

// Profile is who the Assistant is and whom it works for. In a change, an empty field stays as it is.
type Profile struct {
	UserPreferredAddress string `json:"userPreferredAddress"`
	AssistantName        string `json:"assistantName"`
	AssistantPersona     string `json:"assistantPersona"`
	UserName             string `json:"userName"`
	Timezone             string `json:"timezone"`
	LanguagePreference   string `json:"languagePreference"`
}

// Complete reports whether onboarding has what it needs.
func (p Profile) Complete() bool {
	return p.UserPreferredAddress != "" && p.AssistantName != "" && p.AssistantPersona != ""
}

// With returns the profile after a change.
func (p Profile) With(change Profile) Profile {
	fields := p.fields()
	for i, changed := range change.fields() {
		if value := oneLine(*changed.value); value != "" {
			*fields[i].value = value
		}
	}
	return p
}

// oneLine is safetext.Line, except that joiners, which spell Persian names and emoji, pass through it as noncharacters.
func oneLine(value string) string {
	line := safetext.Line(strings.NewReplacer("\u200c", "\ufdd0", "\u200d", "\ufdd1").Replace(value), maxProfileValue)
	return strings.Trim(strings.NewReplacer("\ufdd0", "\u200c", "\ufdd1", "\u200d").Replace(line), " \u200c\u200d")
}

// field is a `- Key: value` line of a file.
type field struct {
	file, key string
	value     *string
}

func (p *Profile) fields() []field {
	return []field{
		{Identity, "Name", &p.AssistantName}, {Identity, "Persona", &p.AssistantPersona},
		{User, "Name", &p.UserName}, {User, "Preferred form of address", &p.UserPreferredAddress},
		{User, "Timezone", &p.Timezone}, {User, "Language preference", &p.LanguagePreference},
	}
}

// find gives the bounds of the field's value in text, or nil. It knows the line as people type it: any bullet or none,
// any case and spacing, bold, a full-width colon. A line that was filled in wins over an empty one above it.
func (f field) find(text string) (bounds []int) {
	const gap = `[\t\p{Zs}\p{Cf}]*`
	key := strings.ReplaceAll(strings.Replace(f.key, "zone", " zone", 1), " ", gap)
	line := regexp.MustCompile(`(?im)^` + gap + `(?:[-*+•–—]` + gap + `)?\**` + key + `\**` + gap + `[:：](?:\*\*)?(.*)$`)
	for _, match := range line.FindAllStringSubmatchIndex(text, -1) {
		if oneLine(text[match[2]:match[3]]) != "" {
			return match[2:]
		}
		if bounds == nil {
			bounds = match[2:]
		}
	}
	return bounds
}

// set gives text with the field's value.
func (f field) set(text string) (string, error) {
	if at := f.find(text); at != nil {
		// The space around a value stays: it may align a column, or be Markdown's line break.
		old := text[at[0]:at[1]]
		value := strings.TrimRight(" "+*f.value, " ")
		if words := strings.TrimSpace(old); words != "" && value != "" {
			value = strings.Replace(old, words, *f.value, 1)
		}
		return text[:at[0]] + value + text[at[1]:], nil
	}
	return strings.TrimLeft(strings.TrimRight(text, "\n")+"\n- "+f.key+": "+*f.value+"\n", "\n"), nil
}

// Profile reads the profile. A file that is missing or unreadable holds none of it.
func (s Space) Profile() (profile Profile) {
	texts := map[string]string{}
	for _, name := range []string{Identity, User} {
		texts[name], _ = s.Read(name)
	}
	for _, f := range profile.fields() {
		if at := f.find(texts[f.file]); at != nil {
			*f.value = oneLine(texts[f.file][at[0]:at[1]])
		}
	}
	return profile
}

// UpdateProfile rewrites the lines of the fields that change names, and leaves the rest of each file alone.
func (s Space) UpdateProfile(change Profile) error { return s.SetProfile(s.Profile().With(change)) }

// SetProfile is UpdateProfile in which an empty field clears its line.
func (s Space) SetProfile(profile Profile) error {
	current := s.Profile()
	profile = Profile{}.With(profile)
	if zone := profile.Timezone; zone != "" && zone != current.Timezone && findZone(zone) == nil {
		return fault.New(fault.Invalid, "%q is not a time zone.", profile.Timezone).Fix(zoneRemedy)
	}
	s.KeepIntroduced()
	for i, f := range profile.fields() {
		if *f.value == *current.fields()[i].value {
			continue
		}
		if err := s.Update(f.file, f.set); err != nil {
			return err
		}
	}
	return nil
}
