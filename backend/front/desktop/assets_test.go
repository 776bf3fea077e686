package desktop

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"sidepocket/backend/core/media"
	"sidepocket/backend/testkit"
)

func TestThePageGetsStoredPicturesAndNoOtherFile(t *testing.T) {
	pictures := media.Store{Dir: t.TempDir()}
	testkit.WriteFile(t, pictures.Dir, "7/a.png", "the picture")
	testkit.WriteFile(t, pictures.Dir, "7/a.txt", "private")
	assets := Assets(nil, pictures, http.NotFoundHandler())
	for path, want := range map[string]string{
		"/media/7/a.png": "the picture", "/media/7/b.png": "No longer stored", "/media/7/a.txt": "404", "/media/8/../7/a.png": "404",
	} {
		got := httptest.NewRecorder()
		assets.Middleware(assets.Handler).ServeHTTP(got, httptest.NewRequest(http.MethodGet, path, nil))
		testkit.Contains(t, got.Body.String(), want)
		testkit.Contains(t, got.Header().Get("Content-Security-Policy"), "default-src 'none'")
	}
}

func TestAFoldersFileIsServedOnlyAsAPictureThatRunsNothing(t *testing.T) {
	for content, want := range map[string]string{
		"GIF89a\x01\x00\x01\x00\x00\x00\x00": "image/gif", "GIF89a\xff\xff\xff\xff\x00\x00\x00": "", "<html><script>f()</script>": "", "f()": "",
		"<html><svg onload='f()'/>": "image/svg+xml",
	} {
		served := httptest.NewRecorder()
		writePicture(served, []byte(content))
		testkit.Equal(t, served.Header().Get("Content-Type"), want)
		testkit.Equal(t, served.Body.Len() > 0, strings.HasSuffix(served.Header().Get("Content-Security-Policy"), "; sandbox"))
	}
}
