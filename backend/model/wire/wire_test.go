package wire

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sidepocket/backend/fault"
)

func get(t *testing.T, patience time.Duration, handler http.HandlerFunc) error {
	server := httptest.NewServer(handler)
	defer server.Close()
	endpoint := Endpoint{URL: server.URL, Header: http.Header{"X-Api-Key": {"secret-key"}}, Patience: patience, Transport: server.Client().Transport}
	_, err := endpoint.Get(t.Context(), "/models")
	return err
}

func TestAKeyFollowsNoRedirect(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	err := get(t, time.Minute, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+"/?key=secret-key", http.StatusTemporaryRedirect)
	})
	if err == nil || !strings.Contains(err.Error(), other.URL) || strings.Contains(err.Error(), "secret-key") {
		t.Errorf("got %v", err)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	err := get(t, 50*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	if fault.KindOf(err) != fault.Transient || !strings.Contains(err.Error(), "sent nothing") {
		t.Errorf("got %v", err)
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]string{
		"localhost:1234": "http://localhost:1234", "192.168.1.5:8000/v1/": "http://192.168.1.5:8000/v1", "api.example.com": "https://api.example.com",
		" HTTP://example.com/ ": "http://example.com", "ftp://example.com": "", "https://me:pw@example.com": "", "two words": "", "": "",
	} {
		if got, err := ParseAddress(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}
