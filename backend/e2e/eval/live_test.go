//go:build live

package eval_test

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"sidepocket/backend/core/message"
	"sidepocket/backend/core/session"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testphone"
)

func TestLiveLlamaDoesJobs(t *testing.T) {
	llama := serveLlama(t, os.Getenv("SIDEPOCKET_GGUF_TOOLS"), window)
	files := map[string]string{"note.txt": "The parcel is with Mrs Okafor.\n", "app.conf": "retries = 3\n"}
	for name, try := range map[string]func(*app) error{
		"read":   job{In: files, Ask: "What does note.txt say?", Answer: []string{"Okafor"}}.try,
		"create": job{In: files, Ask: "Create a file called ok.txt with the text All well", Files: map[string]string{"ok.txt": "All well"}}.try,
		"change": job{In: files, Ask: "In app.conf, change retries to 5.", Changes: map[string][2]string{"app.conf": {"3", "5"}}}.try,
		"list":   job{In: files, Ask: "List the files in this folder.", Answer: []string{"note.txt", "app.conf"}}.try,
		"phone":  phoneTask{Ask: "Turn on Bluetooth", From: testphone.SettingsApp, Switch: "Bluetooth"}.try,
	} {
		t.Run(name, func(t *testing.T) { testkit.Check(t, try(llama.open(t))) })
	}
}

// The server's window is an eighth of what models.json says, so the app learns of it from a refusal.
func TestLiveLlamaOverflowsAndCompacts(t *testing.T) {
	// Unchecked, so small a model repeats the diary until each summary reaches its limit, which takes minutes.
	a := serveLlama(t, os.Getenv("SIDEPOCKET_GGUF_TOOLS"), window/4, "--dry-multiplier", "0.8").open(t)
	var paste strings.Builder
	for day := range 250 {
		fmt.Fprintf(&paste, "On day %d I walked along the river and then read for a while. ", day+1)
	}
	id := a.work(session.Settings{Folder: writeFolder(t, nil)}, post(paste.String()+"\nAnswer in one sentence: where did I walk?"))
	history := a.history(id)
	t.Log(transcript(history))
	summary := slices.IndexFunc(history, func(m message.Message) bool { return m.Role == message.Summary })
	testkit.Equal(t, summary > 0, true)
	testkit.Equal(t, slices.ContainsFunc(history[summary:], func(m message.Message) bool { return m.Role == message.Assistant }), true)
	testkit.Equal(t, testkit.Must(a.Sessions.Get(t.Context(), id))(t).ContextWindow, window/4)
}

func TestLiveLlamaSeesAPicture(t *testing.T) {
	llama := serveLlama(t, os.Getenv("SIDEPOCKET_GGUF_VISION"), window/2, "--mmproj", os.Getenv("SIDEPOCKET_GGUF_MMPROJ"))
	a := llama.open(t)
	// Added by its address, the server itself says that its model sees.
	testkit.Must(a.Models.AddServer(t.Context(), "added", llama.address, "", false))(t)
	a.model = "added/live"
	asked := post("What word is written in the picture?")
	asked.Pictures = [][]byte{pictureOf(t, "LEMON")}
	id := a.work(session.Settings{Folder: writeFolder(t, nil)}, asked)
	t.Log(transcript(a.history(id)))
	testkit.Contains(t, strings.ToLower(a.answer(id)), "lemon")
}

func pictureOf(t *testing.T, word string) []byte {
	picture := image.NewGray(image.Rect(0, 0, 400, 200))
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	face := testkit.Must(opentype.NewFace(testkit.Must(opentype.Parse(gobold.TTF))(t), &opentype.FaceOptions{Size: 80, DPI: 72}))(t)
	(&font.Drawer{Dst: picture, Src: image.Black, Face: face, Dot: fixed.P(50, 130)}).DrawString(word)
	var encoded bytes.Buffer
	testkit.Check(t, png.Encode(&encoded, picture))
	return encoded.Bytes()
}
