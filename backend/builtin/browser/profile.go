package browser

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// webOnlyScript runs beside each page's own scripts. It keeps the page where the block list would put an error in its place.
const webOnlyScript = `window.navigation?.addEventListener("navigate", (event) => {
	if (/^(https?|blob|about|data):/.test(event.destination.url)) return
	event.preventDefault()
	console.warn("This browser opens only http and https, not " + event.destination.url)
})`

// prepareProfile makes a profile that opens only the web. Otherwise a mailto: link would start the person's
// mail program, and a link to any other program would block the page behind a question that nobody sees.
func prepareProfile(dir string) error {
	file := filepath.Join(dir, "Default", "Preferences")
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	var preferences map[string]json.RawMessage
	// The browser, too, starts afresh from a file that is missing or damaged.
	if stored, _ := os.ReadFile(file); json.Unmarshal(stored, &preferences) != nil || preferences == nil {
		preferences = map[string]json.RawMessage{}
	}
	preferences["policy"] = json.RawMessage(`{"url_blocklist": ["*"], "url_allowlist": ["http://*", "https://*", "blob:*", "about:*", "data:*"]}`)
	encoded, _ := json.Marshal(preferences) // It was all JSON before.
	return os.WriteFile(file, encoded, 0o600)
}
