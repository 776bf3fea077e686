// Emptyapp is a Wails app that shows one line of text, in a window made like Sidepocket's.
// The benchmarks run it to learn what Wails and the webview cost by themselves.
package main

import (
	"log"
	"testing/fstest"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
)

const page = `<!doctype html><html><head></head><body><h1>Nothing here</h1></body></html>`

func main() {
	err := wails.Run(&options.App{
		// The window driver finds a window by this title.
		Title: "Sidepocket", Width: 1180, Height: 780,
		AssetServer: &assetserver.Options{Assets: fstest.MapFS{"index.html": {Data: []byte(page)}}},
		Linux:       &linux.Options{WebviewGpuPolicy: linux.WebviewGpuPolicyNever},
	})
	if err != nil {
		log.Fatal(err)
	}
}
