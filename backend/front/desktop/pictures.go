package desktop

import (
	"bytes"
	"image"
	"net/http"
	"strconv"
	"strings"

	"sidepocket/backend"
	"sidepocket/backend/core/agent"
)

// mostPixels keeps a small file from filling the webview's memory.
const mostPixels = 120e6

// FolderPictures serves the pictures of a session's folder, and of its changes. Every other address is left to others.
func FolderPictures(app *backend.App, others http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/picture" {
			others.ServeHTTP(w, r)
			return
		}
		query := r.URL.Query()
		session, _ := strconv.ParseInt(query.Get("session"), 10, 64) // There is no session 0.
		page, _ := strconv.Atoi(query.Get("page"))                   // Nor need there be a page.
		var data []byte
		var err error
		if query.Has("version") {
			data, err = app.Review.Content(r.Context(), agent.Owner, session, query.Get("version"))
		} else {
			data, err = app.Files.Picture(r.Context(), agent.Owner, session, query.Get("path"), page)
		}
		if err != nil {
			http.NotFound(w, r)
			return
		}
		writePicture(w, data)
	})
}

// writePicture sends nothing but a picture, and so that an SVG runs no script even if it were opened as a page.
func writePicture(w http.ResponseWriter, data []byte) {
	kind := http.DetectContentType(data)
	if strings.HasPrefix(kind, "text/") && bytes.Contains(data, []byte("<svg")) {
		kind = "image/svg+xml"
	}
	size, _, _ := image.DecodeConfig(bytes.NewReader(data)) // SVG has no pixels.
	if !strings.HasPrefix(kind, "image/") || size.Width*size.Height > mostPixels {
		w.WriteHeader(http.StatusUnsupportedMediaType)
		return
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox")
	w.Header().Set("Content-Disposition", "attachment")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(data) // The page may have moved on.
}
