// Package secret keeps what a person typed into a phone through an authorisation out of everything that follows.
// The secrets stay in memory. Only the fields that they went into are stored, so that masking survives a restart.
package secret

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"sidepocket/backend/base/clock"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/setting"
	"sidepocket/backend/feature/phone/screen"
)

const (
	// lifetime is how long a field stays masked. Many fields look alike, so it cannot be for ever.
	lifetime = 24 * time.Hour
	freshFor = 10 * time.Minute
	// shortest is the least that is looked for by value: a single digit would match half of every screen.
	shortest = 3
	// Hidden stands in for a secret.
	Hidden = "[hidden]"
)

// field names a field without anything that it holds. Label is a digest, and serves only where there is no Resource.
type field struct {
	Phone    string `json:"phone"`
	App      string `json:"app"`
	Resource string `json:"resource"`
	Label    string `json:"label,omitempty"`
	Until    int64  `json:"until"`
}

func digest(label string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(label)))[:4] }

// names also takes a field that has lost its label, as many do once they hold something.
func (f field) names(e screen.Element) bool {
	return e.Kind == screen.Field && f.Resource == e.Resource && (f.Resource != "" || e.Label == "" || f.Label == digest(e.Label))
}

// Keeper knows the secrets and the masked fields of every phone.
type Keeper struct {
	clock    clock.Clock
	fields   *setting.Value[[]field]
	requests *setting.Value[[]request]

	mu       sync.Mutex // guards the rest, and orders changes to fields and requests
	patterns []*regexp.Regexp
	// clean holds the phone and app of each screen that showed no secret when it was last read whole.
	clean map[[2]string]bool
	// overheard is what was typed in each phone's panel during its request.
	overheard map[string]string
}

// New makes a Keeper.
func New(settings *setting.Store, clock clock.Clock) *Keeper {
	return &Keeper{
		clock: clock, fields: setting.Private[[]field](settings, "phone.maskedFields", nil), requests: setting.Private[[]request](settings, "phone.requests", nil),
		clean: map[[2]string]bool{}, overheard: map[string]string{},
	}
}

// Learn makes a secret unspeakable until the app closes, also where an app shows it in groups, as in "482 913".
func (k *Keeper) Learn(secret string) {
	var characters []string
	for _, r := range strings.Join(strings.Fields(secret), "") {
		characters = append(characters, regexp.QuoteMeta(string(r)))
	}
	pattern, err := regexp.Compile("(?i)" + strings.Join(characters, `[\s\p{Z}-]*`))
	if err != nil || len(characters) < shortest {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.patterns = append(k.patterns, pattern)
}

// Cover masks these fields of a phone's app from now on.
func (k *Keeper) Cover(phone, app string, elements ...screen.Element) error {
	if len(elements) == 0 {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.clean, [2]string{phone, app})
	fields := k.current()
	for _, element := range elements {
		fields = append(fields, field{Phone: phone, App: app, Resource: element.Resource, Label: digest(element.Label), Until: k.clock.Now().Add(lifetime).UnixMilli()})
	}
	return k.fields.Set(fields)
}

func (k *Keeper) current() []field {
	return slices.DeleteFunc(k.fields.Get(), func(f field) bool { return f.Until < k.clock.Now().UnixMilli() })
}

// Idle reports whether nothing on a phone's screen could need masking.
func (k *Keeper) Idle(phone string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.patterns) == 0 && !slices.ContainsFunc(k.current(), func(f field) bool { return f.Phone == phone }) &&
		!slices.ContainsFunc(k.open(), func(r request) bool { return r.Phone == phone })
}

// Redact takes the secrets out of a text.
func (k *Keeper) Redact(text string) string {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, pattern := range k.patterns {
		text = pattern.ReplaceAllLiteralString(text, Hidden)
	}
	return text
}

// Mask hides the secrets in a view's list and picture. With no list to say where one is, the picture is withheld.
func (k *Keeper) Mask(phone string, view *screen.View) {
	covered := slices.DeleteFunc(k.current(), func(f field) bool { return f.Phone != phone || f.App != view.App })
	// While a code may still be on show, doubt masks: a label changes with an error message, and Back returns to a screen.
	fresh := slices.DeleteFunc(slices.Clone(covered), func(f field) bool { return f.Until < k.clock.Now().Add(lifetime-freshFor).UnixMilli() })
	asked := slices.DeleteFunc(k.open(), func(r request) bool { return !r.concerns(phone, view) })
	isCovered := func(e screen.Element) bool {
		return slices.ContainsFunc(asked, func(r request) bool { return r.entered(e) }) ||
			slices.ContainsFunc(covered, func(f field) bool { return f.names(e) }) ||
			(e.Kind == screen.Field && slices.ContainsFunc(fresh, func(f field) bool { return f.Resource == e.Resource }))
	}
	// A code is often drawn one character a box, over a field that cannot be seen.
	var boxes string
	for _, e := range view.Elements {
		if isBox(e) {
			boxes += e.Label + e.Value
		}
	}
	boxed := k.Redact(boxes) != boxes || (utf8.RuneCountInString(boxes) >= shortest && slices.ContainsFunc(view.Elements, isCovered))

	labels, showing := lists.Map(view.Elements, func(e screen.Element) string { return e.Label }), false
	view.Mask(func(e screen.Element) bool {
		shown := e.Label + "\n" + e.Value
		secret := (isCovered(e) && entry(e) != "") || k.Redact(shown) != shown || (boxed && isBox(e))
		showing = showing || secret
		return secret || (isCovered(e) && e.Password)
	})
	// The rest of a label stays: "Pay $123" must still ask after a code of 123.
	for i, label := range labels {
		if redacted := k.Redact(label); redacted != label {
			view.Elements[i].Label = redacted
		}
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	if place := [2]string{phone, view.App}; view.NoTree == "" && len(covered) > 0 {
		k.clean[place] = !showing
	} else if len(fresh) > 0 || (len(covered) > 0 && !k.clean[place]) || (view.NoTree != "" && slices.ContainsFunc(asked, func(r request) bool { return r.Code })) {
		view.Frame, view.NoFrame = nil, "it may show a secret"
	}
}

func isBox(e screen.Element) bool {
	return (e.Kind == screen.Text && utf8.RuneCountInString(e.Label) == 1) || (e.Kind == screen.Field && utf8.RuneCountInString(e.Value) == 1)
}
