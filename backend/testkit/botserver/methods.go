package botserver

import (
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg" // Screenshots.
	"math"
	"net/http"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// burst is how many messages may come at once in a chat that otherwise takes one a second.
const burst = 3

func (s *Server) call(method string, r *http.Request) (any, *refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	user := s.users[int64(number(r, "chat_id"))]
	if user != nil && user.stall != nil {
		stall := user.stall
		s.mu.Unlock()
		select {
		case <-stall:
		case <-r.Context().Done():
		}
		if s.mu.Lock(); r.Context().Err() != nil {
			return nil, &refusal{code: http.StatusBadGateway}
		}
	}
	switch {
	case method == "getMe":
		return Object{"id": 7000000001, "is_bot": true, "first_name": "Pocket", "username": Username}, nil
	case method == "answerCallbackQuery":
		return true, nil
	case method == "getFile":
		return Object{"file_id": r.FormValue("file_id"), "file_path": r.FormValue("file_id")}, nil
	case user == nil:
		return nil, s.broken("chat not found")
	case user.blocked:
		return nil, &refusal{code: http.StatusForbidden, description: "Forbidden: bot was blocked by the user"}
	case method == "sendMessage" || method == "sendPhoto":
		return s.send(user, method == "sendPhoto", r)
	case method == "sendDocument":
		file, header, err := r.FormFile("document")
		if err != nil || header.Size == 0 {
			return nil, s.broken("file must be non-empty")
		}
		defer file.Close()
		return user.add(&Message{Text: fmt.Sprintf("[%s, %d bytes]", header.Filename, header.Size)}, Object{}), nil
	}
	m := user.find(number(r, "message_id"))
	switch {
	case method == "deleteMessage" && m == nil:
		return nil, &refusal{code: http.StatusBadRequest, description: "Bad Request: message to delete not found"}
	case method == "deleteMessage":
		m.deleted = true
		return true, nil
	case method != "editMessageReplyMarkup":
		return nil, s.broken("unknown method %s", method)
	case m == nil || m.wire["from"] != nil:
		return nil, &refusal{code: http.StatusBadRequest, description: "Bad Request: message to edit not found"}
	}
	buttons, refused := s.buttons(r)
	m.Buttons = buttons
	return m.wire, refused
}

func (s *Server) send(user *User, photo bool, r *http.Request) (any, *refusal) {
	m := &Message{Text: r.FormValue("text"), Photo: photo}
	limit, entities := 4096, r.FormValue("entities")
	if photo {
		m.Text, limit, entities = r.FormValue("caption"), 1024, r.FormValue("caption_entities")
		file, _, err := r.FormFile("photo")
		if err != nil {
			return nil, s.broken("there is no photo in the request")
		}
		defer file.Close()
		if size, _, err := image.DecodeConfig(file); err != nil || size.Width+size.Height > 10_000 {
			return nil, s.broken("the photo is no picture, or too large")
		}
	} else if !strings.Contains(r.FormValue("link_preview_options"), `"is_disabled":true`) {
		s.t.Errorf("Telegram would fetch the links in %q", m.Text)
	}
	length := len(utf16.Encode([]rune(m.Text)))
	if length > limit || !utf8.ValidString(m.Text) || (!photo && strings.TrimSpace(m.Text) == "") || r.FormValue("parse_mode") != "" {
		return nil, s.broken("a text of %d units is empty, too long, not UTF-8 or in a parse mode that this server lacks", length)
	}
	_ = json.Unmarshal([]byte(entities), &m.Entities) // There may be none.
	for _, entity := range m.Entities {
		if entity.Offset < 0 || entity.Length <= 0 || entity.Offset+entity.Length > length {
			return nil, s.broken("the entity %v lies outside its text", entity)
		}
	}
	var refused *refusal
	if m.Buttons, refused = s.buttons(r); refused != nil {
		return nil, refused
	}
	var quoted struct {
		ID int `json:"message_id"`
	}
	if json.Unmarshal([]byte(r.FormValue("reply_parameters")), &quoted) == nil {
		if m.quotes = user.find(quoted.ID); m.quotes == nil {
			return nil, &refusal{code: http.StatusBadRequest, description: "Bad Request: message to be replied not found"}
		}
	}
	now := s.now()
	if wait := user.busyUntil.Sub(now) - (burst-1)*time.Second; wait > 0 {
		s.rateRefused++
		return nil, &refusal{code: http.StatusTooManyRequests, description: "Too Many Requests", retryAfter: int(math.Ceil(wait.Seconds()))}
	}
	user.busyUntil = now.Add(max(user.busyUntil.Sub(now), 0) + time.Second)
	return user.add(m, Object{}), nil
}

func (s *Server) buttons(r *http.Request) (buttons []Button, refused *refusal) {
	var markup struct {
		Rows [][]Button `json:"inline_keyboard"`
	}
	_ = json.Unmarshal([]byte(r.FormValue("reply_markup")), &markup) // There may be none.
	for _, row := range markup.Rows {
		for _, button := range row {
			if button.Text == "" || button.Data == "" || len(button.Data) > 64 {
				return nil, s.broken("BUTTON_DATA_INVALID: %v", button)
			}
			buttons = append(buttons, button)
		}
	}
	return buttons, nil
}
