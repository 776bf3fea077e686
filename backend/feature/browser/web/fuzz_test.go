package web

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"sidepocket/backend/testkit"
)

func FuzzPage(f *testing.F) {
	f.Add(`<base href=/a><h2>a<a href=b>b<sup>c</sup></a></h2><ol start=3><li>d<ul><li><code>e</code></ul></ol><pre>f<br><p hidden>g</pre><svg>h</svg><img alt=i>`)
	f.Add(`<table><caption hidden>a</caption><tr><td rowspan=2 colspan=2>b<template><tr><td>c</template><tbody style="display:none"><tr><th>d</table>`)
	address := &url.URL{Scheme: "https", Host: "example.com"}
	f.Fuzz(func(t *testing.T, source string) {
		root, err := html.Parse(strings.NewReader(source))
		if err != nil || strings.Contains(source, "⟦") {
			return
		}
		// Each text that a person would see is there once, and no other is.
		want := map[string]int{}
		for node := range root.Descendants() {
			if node.Type == html.TextNode && strings.TrimSpace(node.Data) != "" {
				node.Data = fmt.Sprintf("⟦%d⟧", len(want))
				want[node.Data] = 1
				for above := range node.Ancestors() {
					if isUnseen(above) {
						want[node.Data] = 0
					}
				}
			}
		}
		all := render(root, address)
		for mark, count := range want {
			if !all.full() && strings.Count(all.text(), mark) != count {
				t.Fatalf("%s should be there %d times: %q", mark, count, all.text())
			}
		}

		content, err := Open(t.Context(), Source{ContentType: "text/html", Address: address, Data: []byte(source)}, func(text string) string { return text })
		var text string
		for more := err == nil && utf8.ValidString(content.Text); more; {
			part := testkit.Must(content.readText(len(text), 16+len(content.Text)/4))(t)
			if text, more = text+part.Text, part.Next != ""; !more {
				testkit.Equal(t, text, content.Text)
			}
		}
	})
}
