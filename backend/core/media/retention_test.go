package media_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sidepocket/backend/core/media"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

func TestTheOldestScreenshotsMakeRoomAndAttachmentsStay(t *testing.T) {
	store := media.Store{Dir: t.TempDir(), Retention: &media.Retention{Bytes: func() int64 { return 1000 }}}
	var saved []message.Message
	save := func(role message.Role, content byte) {
		image := &message.Image{MIME: "image/png", Data: bytes.Repeat([]byte{content}, 250)}
		m := testkit.Must(store.Save(1, message.Message{Role: role, Parts: []message.Part{{Kind: message.KindImage, Image: image}}}))(t)
		saved = append(saved, m)
		stamp := time.Unix(int64(len(saved)), 0)
		testkit.Check(t, os.Chtimes(filepath.Join(store.Dir, "1", m.Parts[0].Image.File), stamp, stamp))
	}
	save(message.User, 'a')
	for _, content := range []byte("abcde") {
		save(message.Tool, content)
	}
	var kept []bool
	for _, m := range saved {
		kept = append(kept, store.Load(1, m).Parts[0].Image != nil)
	}
	testkit.Equal(t, kept, []bool{true, false, false, true, true, true})
}

func TestALinkedFolderIsKeptWithinTheLimitAndOtherFilesInItStay(t *testing.T) {
	disk := t.TempDir()
	store := media.Store{Dir: filepath.Join(t.TempDir(), "media"), Retention: &media.Retention{Bytes: func() int64 { return 1000 }}}
	testkit.Symlink(t, disk, store.Dir)
	others := []string{"2024/shot_001.jpeg", "film/shot_7c5923c1fd93d9be1ab404e1.png", "1/upload-A/shot_7c5923c1fd93d9be1ab404e1.png"}
	for _, name := range others {
		testkit.Check(t, os.Chtimes(testkit.WriteFile(t, disk, name, "mine"), time.Unix(1, 0), time.Unix(1, 0)))
	}
	for _, content := range []byte("abcde") {
		testkit.Must(store.Save(1, message.Message{Role: message.Tool, Parts: []message.Part{message.Picture("image/png", bytes.Repeat([]byte{content}, 250))}}))(t)
	}
	testkit.Equal(t, len(testkit.Must(filepath.Glob(filepath.Join(disk, "1", "shot_*")))(t)), 3)
	for _, name := range others {
		testkit.Must(os.Stat(filepath.Join(disk, name)))(t)
	}
}
