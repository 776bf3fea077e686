package browser

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"

	"sidepocket/backend/base/safetext"
)

// pausedRequest is the part of Fetch.requestPaused that matters.
type pausedRequest struct {
	RequestID    fetch.RequestID
	ResourceType network.ResourceType
	FrameID      target.ID
	Request      struct{ URL string }
}

// guard holds every request, in any tab and at each redirect, until it is known to be allowed.
func (c *chrome) guard(ctx context.Context) error {
	paused, _ := c.browser.Subscribe(fetch.RequestPaused.Method) // It ends with the browser.
	go func() {
		for raw := range paused {
			var request pausedRequest
			_ = json.Unmarshal(raw, &request) // One that cannot be read has no address, and is stopped.
			go c.answer(request)              // One slow name holds up no other request.
		}
	}()
	_, err := cdp.Call(ctx, c.browser, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "*"}}})
	return err
}

// answer fails only for a request that the page has dropped.
func (c *chrome) answer(request pausedRequest) {
	if c.admits(request) {
		_, _ = cdp.Call(c.root, c.browser, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: request.RequestID})
	} else { // Aborting leaves the tab on its page.
		_, _ = cdp.Call(c.root, c.browser, fetch.FailRequest, fetch.FailRequestParams{RequestID: request.RequestID, ErrorReason: network.ErrorReasonAborted})
	}
}

// isForTab is false for a frame, which is part of the page that embeds it, as its pictures and scripts are.
func (c *chrome) isForTab(request pausedRequest) bool {
	if request.ResourceType != network.ResourceTypeDocument {
		return false
	}
	pages, err := c.pages(c.root)
	return err != nil || lists(pages, request.FrameID)
}

func (c *chrome) admits(request pausedRequest) bool {
	address, site, held := request.Request.URL, siteOf(request.Request.URL), c.held()
	c.mu.Lock()
	allowed, personal := c.access, c.personal[site] != nil
	c.mu.Unlock()
	if held && personal { // Or each part of their page would have the computer's sockets listed.
		return true
	}
	if site == "" { // The browser's own pages load their parts from other schemes.
		return address == blank || address != "" && request.ResourceType != network.ResourceTypeDocument && !authority.MatchString(address)
	}
	forTab, where := c.isForTab(request), "a site that this work has not been allowed"
	if held || !forTab || allowed.hasSite(site) {
		numbers := allowed.scout.privateNumbers(site)
		place, _ := allowed.lacks(address, numbers)
		if place == "" {
			return true
		} else if held {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.personal[site] = numbers
			return true
		}
		where = "the person's own computer or network"
	}
	if !forTab {
		if _, again := allowed.scout.told.LoadOrStore(site, true); !again {
			c.tell(note{page: blank, text: "Stopped a request to " + site, advice: "A part of the page from " + where + " was not loaded. To allow that site, navigate to it, which asks the person."})
		}
		return false
	}
	// The rest of the address is the page's to know, and that page may itself not be allowed.
	if !allowed.covers(c.front().status().address) {
		address = site
	}
	c.tell(note{
		page: blank, text: "Stopped on the way to " + safetext.Line(address, 1000),
		advice: "The page led to " + where + ", and was stopped. To go there, navigate to it, which asks the person.",
	})
	// A tab that was opened for it would stay empty.
	tabs := c.allTabs()
	if index := slices.IndexFunc(tabs, func(t *tab) bool { return t.TargetID == request.FrameID }); index < 0 || (index > 0 && tabs[index].status().address == blank) {
		c.closePage(c.root, request.FrameID)
	}
	return false
}

// permit sets where pages may lead from now on.
func (c *chrome) permit(allowed access) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.access = allowed
}
