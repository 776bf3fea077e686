package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/keychain"
	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/authserver"
)

// unsteady is a keychain that can be locked, and that tells of each write.
type unsteady struct {
	keychain.Store
	locked  atomic.Bool
	writing func()
}

func (u *unsteady) Set(ctx context.Context, account, secret string) error {
	if u.writing(); u.locked.Load() {
		return errors.New("locked")
	}
	return errors.Join(ctx.Err(), u.Store.Set(ctx, account, secret))
}

// The authorisation server ends the whole sign-in when a refresh token is used twice.
func TestSignInRefreshAndRevocation(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	hosted := authserver.Start(t)
	config := Config{Name: "hosted", URL: hosted.URL + "?project=1"}
	server := r.add(config)
	signIn := func() {
		t.Helper()
		testkit.Check(t, r.SignIn(ctx, server.ID, hosted.Approve))
		testkit.Equal(t, []any{r.first().State, r.first().SignedIn}, []any{Connected, true})
	}
	works := func(refreshes int) {
		t.Helper()
		testkit.Contains(t, r.use(ctx, "hosted__whoami", "{}"), "<mcp>\nkim with [hidden]\n")
		testkit.Equal(t, hosted.Do("look").Refreshes, refreshes)
	}
	anHourPasses := func() { testkit.Check(t, r.base.Clock.Sleep(ctx, time.Hour)) }
	together := func(refreshes int) {
		var calls sync.WaitGroup
		for range 4 {
			calls.Go(func() { works(refreshes) })
		}
		calls.Wait()
	}

	testkit.Equal(t, server.State, NeedsSignIn)
	r.restart()
	testkit.Equal(t, r.first().State, NeedsSignIn)
	signIn()
	works(0)

	// Calls side by side share one refresh, whether the clock or the server says that it is time.
	anHourPasses()
	together(1)
	hosted.Do("expire")
	together(2)
	r.restart()
	anHourPasses()
	works(3)

	// The new token is kept when the call is stopped in the middle of the refresh, and when the keychain is locked just then.
	stopped, stop := context.WithCancel(ctx)
	keys := &unsteady{Store: r.keys, writing: stop}
	r.Keychain = keys
	anHourPasses()
	testkit.Contains(t, r.use(stopped, "hosted__whoami", "{}"), "Not sent")
	works(4)
	keys.locked.Store(true)
	anHourPasses()
	works(5)
	testkit.Contains(t, r.notices(), "not in the keychain yet")
	keys.locked.Store(false)
	works(5)
	r.restart()
	anHourPasses()
	works(6)

	// An outage costs no sign-in.
	hosted.Do("down")
	anHourPasses()
	works(6)
	hosted.Do("expire")
	testkit.Contains(t, r.use(ctx, "hosted__whoami", "{}"), "you are still signed in")
	hosted.Do("up")
	works(7)

	testkit.Contains(t, r.use(ctx, "hosted__purge", "{}"), "needs more permissions")
	signIn()
	testkit.Contains(t, r.use(ctx, "hosted__purge", "{}"), "kim with")
	works(7)
	testkit.Equal(t, hosted.Do("look").Live, 2)

	hosted.Do("revoke")
	testkit.Contains(t, r.use(ctx, "hosted__whoami", "{}"), "has been revoked", "Sign in again")
	testkit.Equal(t, r.first().State, NeedsSignIn)
	testkit.Contains(t, r.notices(), "has been revoked")

	signIn()
	testkit.Lacks(t, r.notices(), "needs you")
	testkit.Check(t, r.SignOut(ctx, server.ID))
	testkit.Equal(t, []any{hosted.Do("look").Live, r.first().State, r.first().SignedIn}, []any{0, NeedsSignIn, false})

	// A token goes to no other address, and one that arrives for an address that has changed is revoked.
	signIn()
	config.URL, config.Client = hosted.URL, Client{ID: "known", Secret: "the-clients-secret"}
	testkit.Check(t, r.Edit(ctx, server.ID, config))
	testkit.Equal(t, []any{hosted.Do("look").Live, r.first().State}, []any{0, NeedsSignIn})
	form := testkit.Must(r.Config(ctx, server.ID))(t)
	testkit.Equal(t, form.Client, Client{ID: "known"})
	form.URL += "?project=2"
	testkit.Fault(t, r.SignIn(ctx, server.ID, func(page string) error {
		return errors.Join(r.Edit(ctx, server.ID, form), hosted.Approve(page))
	}), fault.Failed, "changed or removed")
	testkit.Equal(t, hosted.Do("look").Live, 0)

	signIn()
	anHourPasses()
	works(8)
	hosted.Do("down")
	testkit.Check(t, r.SignOut(ctx, server.ID))
	testkit.Contains(t, r.notices(), "did not confirm that it is revoked")
	hosted.Do("revoke")
	hosted.Do("up")

	signIn()
	stored := encode(r.List())
	for _, path := range testkit.Must(filepath.Glob(filepath.Join(r.base.Dir, "*.db*")))(t) {
		stored += string(testkit.Must(os.ReadFile(path))(t))
	}
	testkit.Lacks(t, stored, append(hosted.Do("look").Tokens, "the-clients-secret")...)
	testkit.Check(t, r.Remove(ctx, server.ID))
	testkit.Equal(t, []any{hosted.Do("look").Live, r.inKeychain()}, []any{0, ""})
}

func TestAnAuthorisationServerMayGoByAnotherName(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	hosted := authserver.Start(t)
	server := r.add(Config{Name: "hosted", URL: hosted.URL})
	for _, act := range []string{"steal-token", "steal-revocation"} {
		hosted.Do(act)
		testkit.Fault(t, r.SignIn(ctx, server.ID, hosted.Approve), fault.SignIn, "does not match")
	}
	hosted.Do("alias")
	testkit.Check(t, r.SignIn(ctx, server.ID, hosted.Approve))
	r.first()
	testkit.Contains(t, r.use(ctx, "hosted__whoami", "{}"), "kim with")
	testkit.Check(t, r.SignOut(ctx, server.ID))
	testkit.Equal(t, hosted.Do("look").Live, 0)
}

func TestAPublicServerLeadsASignInToNoLocalAddress(t *testing.T) {
	for address, allowed := range map[string]bool{"203.0.113.9:443": true, "127.0.0.1:80": false, "10.250.1.2:443": false, "[fe80::1]:443": false} {
		testkit.Equal(t, refuseLocal("tcp", address, nil) == nil, allowed)
	}
	// The public address is only judged, and never dialled.
	client := &http.Client{Transport: newAuthTransport(t.Context(), "https://203.0.113.9/mcp")}
	_, err := auth.GetAuthServerMetadata(t.Context(), newRig(t).listen(http.NotFoundHandler()), client)
	testkit.Contains(t, fmt.Sprint(err), "not a public address")
}

func TestAServerMayNameItselfByTheStartOfItsAddress(t *testing.T) {
	r := newRig(t)
	site := r.listen(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"resource": "http://%s/v1", "authorization_servers": ["https://example.com"]}`, request.Host)
	}))
	resource, issuer, _ := locate(t.Context(), http.DefaultClient, site+"/v1/mcp?key=1", nil)
	testkit.Equal(t, []string{resource, issuer}, []string{site + "/v1", "https://example.com"})
}
