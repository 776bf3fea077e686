package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/message"
	"sidepocket/backend/testkit"
)

func TestAWriteNeverReplacesWhatTheModelHasNotSeen(t *testing.T) {
	read := func(b bench, more args) {
		more["path"] = "f"
		testkit.Lacks(b, b.call("read", more), "error")
	}
	edit := func(b bench) {
		testkit.Equal(b, b.call("edit", args{"path": "f", "oldText": "one", "newText": "1"}), "Edited f.")
	}
	// The save keeps the file's size and time.
	save := func(b bench) {
		info := testkit.Must(os.Stat(filepath.Join(b.dir, "f")))(b)
		path := testkit.WriteFile(b, b.dir, "f", strings.Replace(b.content("f"), "six", "SIX", 1))
		testkit.Check(b, os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
	mention := func(b bench) {
		posted := message.New(message.User, "See @f")
		testkit.Check(b, b.attach(b.Context(), b.session(), &posted))
		*b.history = append(*b.history, posted)
	}
	empty := func(b bench) { testkit.WriteFile(b, b.dir, "f", "") }
	long := func(b bench, before, after string) {
		testkit.WriteFile(b, b.dir, "f", before+strings.Repeat("a", 400_000)+after)
	}
	const wrote, again = "Wrote f.", "read it again"
	for name, c := range map[string]struct {
		steps func(bench)
		want  string
	}{
		"never read":              {func(bench) {}, "read it first"},
		"only searched":           {func(b bench) { b.call("search", args{"pattern": "."}) }, "read it first"},
		"only edited":             {edit, "read it first"},
		"read":                    {func(b bench) { read(b, args{}) }, wrote},
		"read by another name":    {func(b bench) { b.call("read", args{"path": "link"}) }, wrote},
		"saved":                   {func(b bench) { read(b, args{}); save(b) }, again},
		"saved and read again":    {func(b bench) { read(b, args{}); save(b); read(b, args{}) }, wrote},
		"saved and read in part":  {func(b bench) { read(b, args{}); save(b); read(b, args{"limit": 1}) }, "again from offset 2"},
		"saved, then edited":      {func(b bench) { read(b, args{}); save(b); edit(b) }, again},
		"read and edited":         {func(b bench) { read(b, args{}); edit(b) }, wrote},
		"read in parts":           {func(b bench) { read(b, args{"offset": 3}); read(b, args{"limit": 2}) }, wrote},
		"read with a gap":         {func(b bench) { read(b, args{"limit": 1}); read(b, args{"offset": 3}) }, "offset 2"},
		"mentioned":               {mention, wrote},
		"mentioned and saved":     {func(b bench) { mention(b); save(b) }, again},
		"written":                 {func(b bench) { read(b, args{}); b.call("write", args{"path": "f", "content": "six"}) }, wrote},
		"written, and then saved": {func(b bench) { read(b, args{}); b.call("write", args{"path": "f", "content": "six"}); save(b) }, again},
		"empty":                   {empty, wrote},
		"emptied":                 {func(b bench) { read(b, args{}); empty(b) }, again},
		"emptied and read again":  {func(b bench) { read(b, args{}); empty(b); read(b, args{}) }, wrote},
		"one long line":           {func(b bench) { long(b, "", ""); read(b, args{}) }, "line 1 of f was too long"},
		"a long line, mentioned":  {func(b bench) { long(b, "", ""); mention(b) }, "line 1 of f was too long"},
		"a long line, edited":     {func(b bench) { long(b, "one", ""); read(b, args{}); edit(b) }, again},
		"a long line among others": {func(b bench) {
			long(b, "one\n", "\nsix\n")
			for line := range 3 {
				read(b, args{"offset": line + 1})
			}
		}, "line 2 of f was too long"},
		"binary": {func(b bench) { testkit.WriteFile(b, b.dir, "f", "\x00") }, "delete it first"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			testkit.WriteFile(t, b.dir, "f", "one\ntwo\nsix\n")
			testkit.Symlink(t, "f", filepath.Join(b.dir, "link"))
			c.steps(b)
			want := b.content("f")
			if c.want == wrote {
				want = "new\n"
			}
			testkit.Contains(t, b.call("write", args{"path": "f", "content": "new\n"}), c.want)
			testkit.Equal(t, b.content("f"), want)
		})
	}
}

func TestAReadInTheSameReplyComesTooLateForAWrite(t *testing.T) {
	b := newBench(t)
	testkit.WriteFile(t, b.dir, "f", "theirs")
	b.call("read", args{"path": "f"})
	*b.history = (*b.history)[:len(*b.history)-1]
	action := testkit.Must(b.prepareWrite(t.Context(), agent.Invocation{Session: b.session(), History: *b.history}, writeArgs{Path: "f", Content: "mine"}))(t)
	_, err := action.Run(t.Context())
	testkit.Contains(t, err.Error(), "read it first")
}
