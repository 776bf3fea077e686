package onboarding

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"sidepocket/backend/base/safetext"
	"sidepocket/backend/feature/assistant/helper"
	"sidepocket/backend/feature/workspace"
)

const (
	maxName = 40
	// A plain phrasing is the whole message, but for courtesies.
	opening = `(?i)^(?:(?:hi|hello|hey|ok|okay|please|just|from now on|you can|you may|can you|could you)[,!]? )*`
	closing = `(?:,? (?:please|from now on|instead|thanks))?[.!?]*$`
	name    = `["“']?(\pL[\pL\pM.'’-]*?(?: \pL[\pL\pM.'’-]*?){0,2}?)["”']?`
	hanName = `[“「]?([\pL\d]{1,4}?|[A-Za-z]{1,20})[”」]?(?:吧|就好|就行|好了|就可以)?[。！!.]*$`
	tones   = `formal|informal|casual|friendly|professional|brief|concise|polite|playful|serious|direct|blunt|warm|cheerful|detailed|verbose|chatty|funny|patient`
	// sometime is what follows "call me" when a telephone call is meant.
	sometime = `back|later|l8r|tomm?orr?ow|tmrw?|tmw|today|tonight|tonite|now|again|asap|soon|maybe|perhaps|sometimes?|anytime|whenever|never|daily|immediately|` +
		`eod|noon|midnight|tues?|weds?|thu|thurs?|fri|sat`
)

var (
	callMe = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(opening + `(?:call me|address me as) ` + name + closing + `|^(?:以后|今后|请|你|就|可以)*(?:叫我|称呼我为?)` + hanName)
	})
	myName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(opening + `my name(?: is|['’]s) ` + name + closing + `|^我的名字[是叫]` + hanName)
	})
	yourName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(opening + `(?:your name is|your name['’]s|I(?:['’]ll| will) call you|call yourself) ` + name + closing +
			`|^(?:(?:以后|今后)(?:你就?叫|我就?叫你)|你就叫|你的名字[是叫])` + hanName)
	})
	manner = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(opening + `be ((?:a (?:bit|little) )?(?:more |less )?(` + tones + `))` + closing +
			`|^请?(?:说话|语气)?再?更?((正式|专业|简洁|简短|亲切|友好|随和|幽默|严谨)一?[点些])[。！!.]*$`)
	})
	// notAName tells "call me a taxi", "call me at five" and "叫我起床" from a name.
	notAName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^| )(?:a|an|the|my|some|at|in|on|when|if|after|before|up|every|once|` + sometime + `|` +
			`from|by|via|about|and|then|not|what|wrong|taxi|cab|uber|lyft|ride|ambulance|first|next|this|right|\pL{3,6}day)(?: |$)|` +
			`起床|起来|一下|一声|吃|去|开会|车|外卖|什么|啥|谁|吗|\d[点时]`)
	})
)

var isSometime = regexp.MustCompile(`(?i)^(?:` + sometime + `)$`)

// MayName reports whether a message reads as the giving of a name, though only a model could tell "call me sam" from "call me crazy".
func MayName(text string) bool {
	_, key := plainChange(text, true)
	return key != ""
}

// plainChange reads a change of profile that needs no model. key names its confirmation, and is "" when there is none.
// expected is true when a name has been asked for.
func plainChange(text string, expected bool) (change workspace.Profile, key string) {
	text = safetext.Line(text, 200)
	named := func(pattern *regexp.Regexp) string {
		match := pattern.FindStringSubmatch(text)
		if match == nil || notAName().MatchString(match[1]+match[2]) {
			return ""
		}
		// In "call me crazy" and "my name is misspelled", only the capitals tell.
		shouted := match[1] != "" && text == strings.ToUpper(text)
		capitals := !shouted && !slices.ContainsFunc(strings.Fields(match[1]), func(word string) bool { return unicode.IsLower([]rune(word)[0]) })
		if !capitals && (!expected || strings.Contains(match[1], " ")) {
			return ""
		}
		return match[1] + match[2]
	}
	if name := named(yourName()); name != "" {
		return workspace.Profile{AssistantName: name}, nameKey
	}
	if name := named(callMe()); name != "" {
		return workspace.Profile{UserPreferredAddress: name}, addressKey
	}
	if name := named(myName()); name != "" {
		return workspace.Profile{UserName: name, UserPreferredAddress: name}, addressKey
	}
	return change, ""
}

// PlainChange reads "call me Sam", "your name is Juno" and "be more formal". key names the confirmation, and is ""
// for any other message.
func (t Template) PlainChange(text string, current workspace.Profile) (change workspace.Profile, key string) {
	match := manner().FindStringSubmatch(safetext.Line(text, 200))
	if match == nil {
		return plainChange(text, false)
	}
	wish, tone := match[1]+match[3], match[2]+match[4]
	if change.AssistantPersona = t.preset(tone); change.AssistantPersona == "" || strings.Contains(strings.ToLower(wish), "less ") {
		// The newest wish comes first, since a long persona is cut at its end.
		change.AssistantPersona = strings.TrimSuffix(wish+"; otherwise "+current.AssistantPersona, "; otherwise ")
	}
	return change, personaKey
}

// Patch reads a model's `profile`. What it calls the person must stand in their own words, said: small models
// copy examples, and a name is not theirs to invent.
func Patch(profile helper.Object, said string) workspace.Profile {
	value := func(key string, longest int) string {
		text := profile.Text(key)
		filler := among(text, []any{"null", "none", "unknown", "string", "n/a", "not set", "not provided", key}) || bare(text) == ""
		if filler || strings.ContainsAny(text, "<>{}") || utf8.RuneCountInString(text) > longest {
			return ""
		}
		return text
	}
	theirs := func(key string) string {
		if text := value(key, maxName); strings.Contains(strings.ToLower(said), strings.ToLower(text)) && !isSometime.MatchString(text) {
			return text
		}
		return ""
	}
	patch := workspace.Profile{
		UserPreferredAddress: theirs("userPreferredAddress"), UserName: theirs("userName"), AssistantName: value("assistantName", maxName),
		AssistantPersona: value("assistantPersona", 300), Timezone: value("timezone", maxName), LanguagePreference: value("languagePreference", maxName),
	}
	if isJob(patch.AssistantPersona) {
		patch.AssistantPersona = ""
	}
	// UTC is what a model writes when it does not know.
	if _, err := time.LoadLocation(patch.Timezone); err != nil || (patch.Timezone == "UTC" && theirs("timezone") == "") {
		patch.Timezone = ""
	}
	return patch
}

// answer reads the reply to one of the template's questions.
func (t Template) answer(asked, text string) workspace.Profile {
	if change, key := plainChange(text, true); key != "" {
		return change
	}
	value := bare(introduction.ReplaceAllString(safetext.Line(text, 300), ""))
	if t.says("defaultWords", text) {
		value = t.text("fallbacks", asked)
	}
	if strings.ContainsAny(text, "?？") || noAnswer.MatchString(value) || isJob(value) {
		return workspace.Profile{}
	}
	if asked == personaKey {
		return workspace.Profile{AssistantPersona: cmp.Or(t.preset(text), t.preset(numberIn(value)), value)}
	}
	if utf8.RuneCountInString(value) > maxName || len(strings.Fields(value)) > 3 || hanSentence.MatchString(value) {
		value = ""
	}
	if asked == nameKey {
		return workspace.Profile{AssistantName: value}
	}
	return workspace.Profile{UserPreferredAddress: value}
}

// numberIn reads "2. Friendly", "the second" and "第二个" as "2".
func numberIn(answer string) string {
	for i, pattern := range []string{`1|first|第?一`, `2|second|第?二`, `3|third|第?三`} {
		if regexp.MustCompile(`(?i)^(?:the |number |no\.? ?|第)?(?:` + pattern + `)(?:$|[.)、个 ])`).MatchString(answer) {
			return strconv.Itoa(i + 1)
		}
	}
	return ""
}

var (
	introduction = regexp.MustCompile(`(?i)^(?:(?:hi|hello|hey)[,!]? )?(?:I['’]m|I am|it['’]s|you are|you['’]re|how about) |^(?:我是|我叫|你叫|就叫|叫)`)
	// noAnswer is a greeting or a question, after which the question comes again.
	noAnswer = regexp.MustCompile(`(?i)^(?:(?:hi|hello|hey)(?: there)?|good (?:morning|evening)|thanks|ok|okay|yes|no|hm+|[你您]好[呀啊]?|嗨|哈喽|在吗|谢谢|好的)$|` +
		`^(?:what|why|how|who|when|where)(?:['’]s)? |^(?:什么|为什么)`)
	courtesy = regexp.MustCompile(`(?i)^(?:(?:please|just|now|first|(?:can|could|would|will) you|I(?: want| need|['’]d like)(?: you)? to),? )+`)
	// job begins with a verb of errands, or with any word that takes an object.
	job = regexp.MustCompile(`(?i)^(?:open|turn|switch|send|check|play|set|show|find|call|read|help|order|book|buy|pay|text|message|email|remind|search|` +
		`install|delete|download|navigate|schedule|cancel|translate|start|launch) |^\pL+ (?:me|us|my|an?|the|some) |^请?(?:打开|关闭|帮|给我|提醒|[订点叫发查买][一个份条下辆张])`)
	// style begins a manner that has the form of a job.
	style       = regexp.MustCompile(`(?i)^(?:be|like|as|with|without|in|not|no|quite|such|more|very|treat|address|talk|speak|act|sound|keep|use|spare|skip|cut|challenge|tease|roast) |\b(?:` + tones + `|truth|straight|tone|manner|style)\b`)
	hanSentence = regexp.MustCompile(`\p{Han}{7}`)
)

// isJob tells "Order me a pizza" from an answer.
func isJob(text string) bool {
	text = courtesy.ReplaceAllString(text, "")
	return job.MatchString(text) && !style.MatchString(text)
}

// cues tell what a model's question asks for.
var cues = map[string]*regexp.Regexp{
	addressKey: regexp.MustCompile(`(?i)(?:call|address) you\b|your name|称呼你|你叫什么`),
	nameKey:    regexp.MustCompile(`(?i)(?:call|name) me\b|my name|name for me|叫我|称呼我|起个`),
	personaKey: regexp.MustCompile(`(?i)manner|\btone|style|personality|风格|语气`),
}

// askedBy is the one of the missing keys that a model's reply asks for. It is told to ask in their order.
func askedBy(reply string, missing []string) string {
	return missing[max(slices.IndexFunc(missing, func(key string) bool { return cues[key].MatchString(reply) }), 0)]
}
