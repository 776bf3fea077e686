package task

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/base/lists"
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
	// keepWords begin the label of a button that is known not to send, unless its routine is one that does.
	keepWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[^\pL]*(?:` + strings.Join([]string{
			`save|done|ok|add|create|set|start|apply|update|finish|search|go|open|show|play|clear|close|cancel|back|navigate`,
			`guardar|salvar|listo|concluído|enregistrer|terminé|speichern|sichern|fertig|salva|fine|opslaan|gereed|simpan|selesai|kaydet|bitti`,
			`сохранить|готово|حفظ|تم|सहेजें|सेव`,
		}, "|") + `)(?:[^\pL]|$)|保存|儲存|完成|完了|저장|완료`)
	})
	// sendingTask and sendingApp know a routine that sends, though no button of it says so.
	sendingTask = regexp.MustCompile(`(?i)(?:^|[,.;] |\b(?:please|you|and|then) )(?:(?:text|message|sms|dm|whatsapp|e-?mail|mail|ring|phone|call|dial|send|post|reply|share|tweet)\b|tell (?:[^m]|m[^e]|me\w)|let .+ know)`)
	sendingApp  = regexp.MustCompile(`dialer|incallui|messag|messenger|\.mms|mail|\.gm$|outlook|whatsapp|telegram|securesms|\.orca|tencent\.mm|(?i:slack)|discord|twitter|instagram`)
	hangsUp     = regexp.MustCompile(`(?i)\b(?:end|hang)`)
	searchWords = regexp.MustCompile(`(?i)search|query|find|url|omnibox|busca|pesquis|recherch|such|cerca|zoek|cari|поиск|搜索|搜尋|検索|검색`)
	wordStart   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

func saysSend(label, resource string) bool {
	// Programmers call any form's button submit.
	id := strings.ReplaceAll(strings.ToLower(wordStart.ReplaceAllString(resource, "$1 $2")), "submit", "")
	return sendWords().MatchString(label + " " + id)
}

func tapsSend(known routine.Step) bool {
	t := known.Target
	return t != nil && t.Kind != screen.Field && saysSend(t.Label, t.Resource) && !hangsUp.MatchString(t.Label)
}

func tapsKeep(known routine.Step) bool {
	t := known.Target
	return t != nil && t.Kind != screen.Field && keepWords().MatchString(cmp.Or(t.Label, t.Resource))
}

func entersText(known routine.Step) bool {
	return slices.ContainsFunc(known.Blanks, func(blank routine.Blank) bool { return blank.Path != "" })
}

// isSending reports whether anything says that the routine is one that sends, posts or calls.
func (r replay) isSending() bool {
	values := lists.Map(routine.Blanks(r.steps), func(blank routine.Blank) string { return blank.Value })
	return sendingTask.MatchString(routine.Without(r.task, values...)) || slices.ContainsFunc(r.steps, func(known routine.Step) bool {
		return tapsSend(known) || (known.Target != nil && sendingApp.MatchString(known.Page.App))
	})
}

// sends reports whether the replayed step i, which is ready as m, may send, post or call.
func (r replay) sends(i int, view *screen.View, m move, given arguments) bool {
	known, later, field := r.steps[i], r.steps[i+1:], m.target
	if focused, ok := view.FocusedField(); field == nil && ok {
		field = &focused
	}
	switch {
	case m.anywhere || known.Page.Leaves:
		return false
	case given["submit"] == true || presses(keyOf(given.String())):
		return field == nil || !searchWords.MatchString(field.Label+" "+field.Resource)
	case len(m.path) == 0 || (m.target != nil && m.target.Kind == screen.Field): // A line break presses Enter, which sends in a chat.
		return (r.isSending() || !slices.ContainsFunc(later, tapsKeep)) && slices.ContainsFunc(known.Blanks, func(blank routine.Blank) bool {
			return strings.ContainsAny(r.values[blank.Number], "\r\n")
		})
	case m.target == nil || m.target.Label+m.target.Resource == "": // Nothing says what it does, unless it scrolls.
		return len(m.path) == 1
	case saysSend(m.target.Label, m.target.Resource):
		return true
	case routine.IsDialog(view) && slices.ContainsFunc(view.Elements, func(e screen.Element) bool { return e.Kind == screen.Text && saysSend(e.Label, "") }):
		return true
	case m.target.Kind.Flips() || slices.ContainsFunc(later, entersText) || slices.ContainsFunc(later, tapsSend): // It is on the way.
		return false
	case r.isSending():
		return true
	}
	// What follows a text may send it in words that are not listed here.
	_, named := known.Row()
	return !named && slices.ContainsFunc(r.steps[:i], entersText) && !slices.ContainsFunc(r.steps[i:], tapsKeep)
}
