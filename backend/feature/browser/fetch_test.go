package browser

import (
	"context"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/secret"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/feature/browser/web"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/testsite"
)

func TestANameThatLeadsToThisComputerNeedsLeaveOfItsOwn(t *testing.T) {
	site := testsite.Start(t, map[string]string{"/": "Inside"})
	name := strings.Replace(site.Host, "127.0.0.1", "outer.test", 1)
	s := &Service{Options: Options{Base: testkit.NewBase(t).Base, Secrets: func(context.Context, agent.Session) secret.Set { return nil }}}
	lookups, leadsTo := 0, "203.0.113.9"
	s.lookup = func(context.Context, string, string) ([]netip.Addr, error) {
		lookups++
		return web.Literal(leadsTo), nil
	}
	prepare := func(mode agent.Mode) agent.Action {
		work := agent.Session{Creator: agent.Owner, Requester: agent.Owner, Mode: mode}
		return testkit.Must(s.prepareFetch(t.Context(), agent.Invocation{Session: work, Budget: 5000}, fetchArguments{URL: "http://" + name}))(t)
	}
	asked := prepare(agent.Ask)
	testkit.Equal(t, []any{asked.Effect.Target, lookups}, []any{name, 0})
	rebound := prepare(agent.Auto)
	testkit.Equal(t, rebound.Effect.Private, false)

	leadsTo = "127.0.0.1"
	for _, action := range []agent.Action{asked, rebound} {
		_, err := action.Run(t.Context())
		testkit.Fault(t, err, fault.Refused, "own computer or network")
	}
	testkit.Equal(t, len(site.Visits()), 0)

	informed := prepare(agent.Auto)
	verdict := rules.Judge(rules.Places{}, agent.Auto, informed.Effect)
	testkit.Equal(t, verdict.Decision, rules.Ask)
	testkit.Contains(t, verdict.Reason, name+" at 127.0.0.1")
	testkit.Contains(t, testkit.Must(informed.Run(t.Context()))(t).Parts[0].Text, "Inside")
}

func TestAnInnerNameThatOnlyAProxyKnowsAsks(t *testing.T) {
	s := &Service{lookup: func(context.Context, string, string) ([]netip.Addr, error) {
		return nil, &net.DNSError{IsNotFound: true}
	}}
	for site, private := range map[string]bool{"wiki": true, "wiki.corp:8080": true, "nas.home.arpa": true, "example.test": false} {
		effect, _, err := s.visit(t.Context(), &access{anywhere: true}, "http://"+site, true)
		testkit.Equal(t, []any{effect.Target, effect.Private, err}, []any{site, private, nil})
	}
}

func TestAnAddressCarriesNoKey(t *testing.T) {
	secrets := secret.OfVariable("API_KEY", "sk-0123456789/abcdefghij")
	for _, typed := range []string{"https://me:pw@a.test", "a.test/?k=sk-0123456789/abcdefghij", "a.test/?k=sk-0123456789%2Fabcdefghij"} {
		_, err := fetchable(typed, secrets)
		testkit.Fault(t, err, fault.Refused, "sends none")
	}
	testkit.Equal(t, testkit.Must(fetchable("Bücher.test:443/a b?c d", secrets))(t).String(), "https://xn--bcher-kva.test/a%20b?c%20d")
}

func TestADownloadGetsAFreeAndHarmlessName(t *testing.T) {
	places := rules.Places{Folder: folder.Resolve("", t.TempDir())}
	for _, name := range []string{"a.tar.gz", "in/b.txt", "in/b (2).txt", ".git/config"} {
		testkit.WriteFile(t, places.Folder, name, "mine")
	}
	for link, target := range map[string]string{"out": t.TempDir(), "repo": ".git", "dangling.txt": "nothing"} {
		testkit.Check(t, os.Symlink(target, filepath.Join(places.Folder, link)))
	}
	for _, each := range [][3]string{
		{"", "a.tar.gz", "a (2).tar.gz"}, {"in", "b.txt", "in/b (3).txt"}, {"new/", "../../.env", "new/env"}, {"in/b.txt", "x", "in/b (3).txt"},
		{"", "..", "download"}, {"", "-rf", "rf"}, {"", "dangling.txt", "dangling (2).txt"},
	} {
		testkit.Equal(t, filepath.ToSlash(testkit.Must(freeName(places, each[0], each[1]))(t)), each[2])
	}
	for _, each := range [][2]string{{"", "AGENTS.md"}, {"../x", ""}, {"out", "x"}, {"repo/hooks/x", ""}, {".claude/skills/", "x"}, {"~/x", ""}} {
		_, err := freeName(places, each[0], each[1])
		testkit.Fault(t, err, fault.Refused, "protected or outside")
	}
}
