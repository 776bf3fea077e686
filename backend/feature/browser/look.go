package browser

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/core/agent"
)

const (
	mostControls = 300
	// controlFacts never gives a password, nor its length.
	controlFacts = `function () {
		const tag = this.localName, field = tag === "input" || tag === "textarea", kind = tag === "input" ? this.type : tag;
		const { top, bottom } = this.getBoundingClientRect(), ticks = kind === "checkbox" || kind === "radio";
		return JSON.stringify({
			kind, disabled: Boolean(this.disabled), inView: bottom > 0 && top < innerHeight, placeholder: this.placeholder || undefined, href: this.href || undefined,
			value: kind === "password" ? (this.value ? "••••" : "") : (field && !ticks) || tag === "select" ? this.value.slice(0, 1000) : undefined,
			checked: ticks ? this.checked : undefined, options: tag === "select" ? [...this.options].slice(0, 50).map((each) => each.label) : undefined,
			editable: this.isContentEditable || (field && !this.readOnly && !/^(checkbox|radio|button|submit|reset|image|file|range|color)$/.test(kind)),
		});
	}`
	pageFacts = `JSON.stringify({title: document.title, scroll: {y: Math.round(scrollY), viewport: innerHeight, height: document.documentElement.scrollHeight}})`
)

var controlLine = regexp.MustCompile(`^ *(\w+)(?: “([^”]*)”)? \[(e\d+)]`)

// Look describes a session's open page as data, for an extension; whole adds its text and controls. It gives nil when none is open.
// Like a snapshot, it shows nothing of a site that the work has not been allowed.
func (s *Service) Look(ctx context.Context, work agent.Session, whole bool) (map[string]any, error) {
	c := s.latest(work.ID)
	if !isOwners(work) || !c.running() {
		return nil, nil
	}
	_, done := s.use(work.ID)
	defer done()
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	allowed, err := s.accessOf(ctx, work)
	if err != nil {
		return nil, err
	}
	allowed.browser = c
	t := c.front()
	now, page := t.status(), map[string]any{}
	if !allowed.covers(now.address) {
		return nil, fault.New(fault.Refused, "The page is on a site that this work has not been allowed.").Fix("Take a snapshot with the browser tool, which asks the person.")
	}
	facts, err := t.value(ctx, pageFacts)
	_ = json.Unmarshal([]byte(facts), &page) // The page can make it say anything.
	if page == nil {
		page = map[string]any{}
	}
	if page["url"] = now.address; err != nil || !whole {
		return page, err
	}
	lines, err := t.outline(ctx, allowed)
	controls := []map[string]any{}
	for _, line := range lines {
		found := controlLine.FindStringSubmatch(line)
		if found == nil || len(controls) == mostControls {
			continue
		}
		node, _ := now.refs.node(found[3])
		var control map[string]any
		if result, err := t.callOn(ctx, node, controlFacts); err == nil && json.Unmarshal([]byte(plain(result.Result.Value)), &control) == nil && control != nil {
			control["role"], control["name"], control["ref"] = found[1], found[2], found[3]
			controls = append(controls, control)
		}
	}
	shown := lines[:min(len(lines), 4*mostControls)]
	page["text"], page["controls"] = s.Secrets(ctx, work).Mask(strings.Join(shown, "\n")), controls
	page["truncated"] = len(shown) < len(lines) || len(controls) == mostControls
	return page, err
}
