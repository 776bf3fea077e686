package ref

import (
	"net/url"
	"testing"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/testkit"
)

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"<https://github.com/a/b/pull/7/files>", "git@github.com:a/b.git", "a/b #7", "PR 7", "api.corp.ghe.com:443/x", "http://[::1]:80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if repo, err := PublicServer.ParseRepo(typed); err != nil {
			testkit.Fault(t, err, fault.Invalid)
		} else {
			testkit.Equal(t, testkit.Must(url.JoinPath("/repos", url.PathEscape(repo.Owner), url.PathEscape(repo.Name)))(t), "/repos/"+repo.String())
		}
		if pull, err := PublicServer.ParsePull(typed); err == nil {
			testkit.Equal(t, pull.Number > 0, true)
			if pull.Repo != (Repo{}) {
				testkit.Equal(t, testkit.Must(PublicServer.ParsePull(pull.String()))(t), pull)
			}
		}
		// The token is sent there.
		if server, err := ParseServer(typed); err == nil {
			if address, err := url.Parse(string(server)); err != nil || !Private(address) || address.User != nil {
				t.Fatalf("got %q", server)
			}
		}
	})
}
