package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

// A mistake here costs one model call, so these lean to yes.
var (
	sendWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:^|[^\pL])(?:` + strings.Join([]string{
			`(?:re)?send|(?:re)?post|call|(?:re)?dial|reply|share|publish|(?:re)?tweet|comment|submit|forward|invite|upload`,
			`enviar|publicar|llamar|ligar|chamar|responder|compartir|compartilhar|envoyer|publier|appeler|répondre|partager`,
			`(?:ab)?senden|(?:ab)?schicken|posten|veröffentlichen|anrufen|antworten|teilen|invia|pubblica|chiama|rispondi|condividi`,
			`verzenden|versturen|verstuur|plaatsen|bellen|delen|kirim|posting|panggil|telepon|bagikan|gönder|paylaş|yayınla|ara`,
			`отправить|опубликовать|позвонить|вызов|ответить|поделиться|إرسال|أرسل|نشر|اتصال|भेजें|पोस्ट|कॉल`,
		}, "|") + `)(?:[^\pL]|$)|发送|發送|傳送|发布|發佈|发表|拨打|撥打|呼叫|通话|通話|分享|回复|送信|投稿|発信|返信|보내기|전송|게시|통화|전화`)
	})
	// sendingTask knows a task that sends by its first word, for a routine in which no button says so.
	sendingTask = regexp.MustCompile(`(?i)^(?:please,? |can you |could you )*(?:text|message|sms|e-?mail|mail|tell|ring|phone|call|dial|send|post|reply|share|tweet)\b`)
	searchWords = regexp.MustCompile(`(?i)search|query|find|url|omnibox|busca|pesquis|recherch|such|cerca|zoek|cari|поиск|搜索|搜尋|検索|검색`)
	wordStart   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

func saysSend(label, resource string) bool {
	// Programmers call any form's button submit.
	id := strings.ReplaceAll(strings.ToLower(wordStart.ReplaceAllString(resource, "$1 $2")), "submit", "")
	return sendWords().MatchString(label + " " + id)
}

// sends reports whether the replayed step i, which is ready as m, may send, post or call.
func (r replay) sends(i int, view *screen.View, m move, given arguments) bool {
	known, field := r.steps[i], m.target
	if focused, ok := view.FocusedField(); field == nil && ok {
		field = &focused
	}
	searches := field != nil && searchWords.MatchString(field.Label+" "+field.Resource)
	labelled := slices.ContainsFunc(r.steps, func(s routine.Step) bool {
		return s.Target != nil && s.Target.Kind != screen.Field && saysSend(s.Target.Label, s.Target.Resource)
	})
	key := keyOf(given.String())
	switch {
	case m.anywhere || known.Page.Leaves:
		return false
	case given["submit"] == true || key == "ENTER" || key == "SPACE" || key == "DPAD_CENTER":
		return !searches
	case len(m.path) == 0 || (m.target != nil && m.target.Kind == screen.Field): // A line break presses Enter, which sends in a chat.
		return (labelled || sendingTask.MatchString(r.task)) && slices.ContainsFunc(known.Blanks, func(blank routine.Blank) bool {
			return strings.ContainsAny(r.values[blank.Number], "\r\n")
		})
	case m.target == nil || m.target.Label+m.target.Resource == "": // Nothing says what it does, unless it scrolls.
		return len(m.path) == 1
	case saysSend(m.target.Label, m.target.Resource):
		return true
	case routine.IsDialog(view) && slices.ContainsFunc(view.Elements, func(e screen.Element) bool { return e.Kind == screen.Text && saysSend(e.Label, "") }):
		return true
	}
	return !labelled && sendingTask.MatchString(r.task) && !slices.ContainsFunc(r.steps[i+1:], routine.Step.Works)
}
