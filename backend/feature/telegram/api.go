package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/safetext"
)

const (
	// pollSeconds is how long Telegram holds a poll that has nothing to return.
	pollSeconds = 45
	// maxDownload is the largest file that the Bot API hands to a bot.
	maxDownload = 20 << 20
)

// api is the Bot API. Every address holds the token, so no error leaves it but through explain.
type api struct {
	*bot.Bot
	base, token string
	client      *http.Client
}

func newAPI(base, token string) *api {
	a := &api{base: strings.TrimRight(base, "/"), token: token, client: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute}, Timeout: (pollSeconds + 20) * time.Second,
		// A redirect would hand the token to another host, as the referrer.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	// It fails only for an empty token.
	a.Bot, _ = bot.New(token, bot.WithServerURL(a.base), bot.WithSkipGetMe(), bot.WithHTTPClient(0, a.client), bot.WithErrorsHandler(func(error) {}))
	return a
}

func (a *api) close() { a.client.CloseIdleConnections() }

func checkBaseURL(base string) error {
	address, err := url.Parse(base)
	if err == nil && address.Host != "" && address.User == nil && !strings.ContainsAny(base, "?#") {
		local := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
		if address.Scheme == "https" || (address.Scheme == "http" && local) {
			return nil
		}
	}
	return fault.New(fault.Invalid, "That address cannot be given the bot's token.").Fix("Use an https address, or an http one on this computer, with no query.")
}

// explain words a failure, without the token. Transient and Unreachable ones are worth another try.
func (a *api) explain(err error) error {
	if err == nil {
		return nil
	}
	if busy, ok := errors.AsType[*bot.TooManyRequestsError](err); ok {
		failure := fault.New(fault.Transient, "Telegram asks the bot to slow down.").Fix("It goes on by itself.")
		failure.RetryAfter = time.Duration(busy.RetryAfter) * time.Second
		return failure
	}
	_, secret, _ := strings.Cut(a.token, ":")
	switch {
	case errors.Is(err, bot.ErrorUnauthorized), errors.Is(err, bot.ErrorNotFound):
		return fault.New(fault.SignIn, "Telegram does not accept the bot's token.").Fix("Get it again from BotFather with /token, and enter it in Menu → People and Telegram.")
	case errors.Is(err, bot.ErrorConflict):
		return fault.New(fault.Failed, "Another program is reading this Telegram bot's messages.").
			Fix("Close that program or delete its webhook, or give Sidepocket a bot of its own in Menu → People and Telegram.")
	case errors.Is(err, bot.ErrorForbidden):
		return fault.New(fault.Refused, "Telegram does not let the bot write to that chat.").Fix("Its person must unblock the bot and press Start.")
	case errors.Is(err, bot.ErrorBadRequest):
		return fault.New(fault.Invalid, "Telegram refused it: %s.", safetext.Line(strings.ReplaceAll(err.Error(), secret, "…"), 200))
	}
	// Other errors may quote the address or a body, and the body of a poll may hold a password.
	return fault.New(fault.Unreachable, "Telegram cannot be reached at %s.", a.base).Fix("Check the network, and the setting telegram.baseUrl.")
}

func (a *api) identify(ctx context.Context) (identity, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	me, err := a.GetMe(ctx)
	if err != nil {
		return identity{}, a.explain(err)
	}
	return identity{ID: me.ID, Username: me.Username}, nil
}

// updates confirms those before offset and waits for more. The library's own loop would confirm an update before it is stored.
func (a *api) updates(ctx context.Context, offset int64) ([]models.Update, error) {
	query := url.Values{"offset": {strconv.FormatInt(offset, 10)}, "timeout": {strconv.Itoa(pollSeconds)}, "allowed_updates": {`["message","callback_query"]`}}
	body, status, err := a.get(ctx, a.base+"/bot"+a.token+"/getUpdates?"+query.Encode())
	var reply struct {
		OK         bool
		Result     []json.RawMessage
		Parameters struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	if err == nil && (json.Unmarshal(body, &reply) != nil || !reply.OK) {
		err = fmt.Errorf("status %d: %w", status, map[int]error{
			http.StatusUnauthorized: bot.ErrorUnauthorized, http.StatusConflict: bot.ErrorConflict,
			http.StatusTooManyRequests: &bot.TooManyRequestsError{RetryAfter: reply.Parameters.RetryAfter},
		}[status])
	}
	updates := make([]models.Update, len(reply.Result))
	for i, raw := range reply.Result {
		if json.Unmarshal(raw, &updates[i]) != nil { // One that the library does not know is passed over.
			var head struct {
				ID int64 `json:"update_id"`
			}
			_ = json.Unmarshal(raw, &head)
			updates[i] = models.Update{ID: head.ID}
		}
	}
	return updates, a.explain(err)
}

func (a *api) get(ctx context.Context, address string) (body []byte, status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, 0, err
	}
	response, err := a.client.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxDownload+1))
	return body, response.StatusCode, err
}

func (a *api) download(ctx context.Context, f file) ([]byte, error) {
	tooLarge := fault.New(fault.Invalid, "Telegram gives a bot no file over %d MB.", maxDownload>>20).Fix("Send a smaller one.")
	if f.size > maxDownload {
		return nil, tooLarge
	}
	found, err := a.GetFile(ctx, &bot.GetFileParams{FileID: f.id})
	if err != nil {
		return nil, a.explain(err)
	}
	data, status, err := a.get(ctx, a.FileDownloadLink(found))
	switch {
	case err != nil || status != http.StatusOK:
		return nil, fault.New(fault.Unreachable, "The file could not be fetched from Telegram.").Fix("Send it again.")
	case len(data) > maxDownload:
		return nil, tooLarge
	}
	return data, nil
}

// file is what a message has attached.
type file struct {
	id, name string
	size     int64
	picture  bool
}

func fileOf(m *models.Message) (f file, attached bool) {
	switch {
	case len(m.Photo) > 0:
		largest := m.Photo[len(m.Photo)-1]
		f = file{largest.FileID, "photo.jpg", int64(largest.FileSize), true}
	case m.Document != nil:
		f = file{m.Document.FileID, m.Document.FileName, m.Document.FileSize, strings.HasPrefix(m.Document.MimeType, "image/")}
	case m.Voice != nil:
		f = file{id: m.Voice.FileID, name: "voice.ogg", size: m.Voice.FileSize}
	case m.Audio != nil:
		f = file{id: m.Audio.FileID, name: m.Audio.FileName, size: m.Audio.FileSize}
	case m.Video != nil:
		f = file{id: m.Video.FileID, name: "video.mp4", size: m.Video.FileSize}
	}
	return f, f.id != ""
}
