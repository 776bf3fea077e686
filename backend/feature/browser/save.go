package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sidepocket/backend/base/document"
	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/folder"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/guard/rules"
	"sidepocket/backend/feature/browser/web"
)

// prepareFile prepares a step on a download: save, or snapshot with its ref.
func (s *Service) prepareFile(call agent.Invocation, args arguments, c *chrome, allowed access) (agent.Action, error) {
	var file download
	found := c.running()
	if found {
		file, found = c.downloads.find(args.Ref)
	}
	switch {
	case !found:
		return agent.Action{}, fault.New(fault.NotFound, "There is no such download, or it has not finished.").Fix("Click its link or navigate to its address, and wait for it.")
	case !allowed.covers(file.source):
		return agent.Action{}, fault.New(fault.Refused, "That download is from %s, which this work has not been allowed.", siteOf(file.source)).Fix("Navigate there, which asks the person.")
	case args.Action == "snapshot":
		return agent.Action{Effect: agent.Effect{Kind: agent.Visit, Looks: true}, Run: func(ctx context.Context) (agent.Result, error) {
			_, done := s.use(call.Session.ID)
			defer done()
			return s.readDownload(ctx, call.Session, c, file, document.Place{Page: args.Page, Offset: args.Offset}, call.Budget)
		}}, nil
	}
	dir := call.Session.Folder
	name, err := freeName(s.PlacesFor(dir), args.Path, file.name)
	if err != nil {
		return agent.Action{}, err
	}
	path := filepath.Join(dir, name)
	return agent.Action{Effect: agent.Effect{Kind: agent.Edit, Path: path, Named: path}, Run: func(context.Context) (agent.Result, error) {
		data, err := os.ReadFile(filepath.Join(c.files, file.guid))
		if err != nil {
			return agent.Result{}, fault.New(fault.NotFound, "The download is gone.").Fix("Download it again.").Wrap(err)
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return agent.Result{}, err
		}
		defer root.Close()
		if err = folder.WriteOver(root, name, nil, data, 0o644); errors.Is(err, folder.ErrChanged) {
			return agent.Errorf("Not done: a file of that name was made just now. Save again."), nil
		} else if err == nil {
			_ = folder.MarkDownloaded(path) // Some file systems hold no marks.
		}
		return agent.Textf("Saved %d bytes in the folder, as %s.", len(data), quote(filepath.ToSlash(name))), err
	}}, nil
}

// freeName gives a name in the folder that no file has and nothing protects. wanted is the model's, and may be a folder or "".
func freeName(places rules.Places, wanted, suggested string) (string, error) {
	named := wanted
	if !filepath.IsAbs(named) {
		named = filepath.Join(places.Folder, wanted)
	}
	if info, err := os.Stat(named); strings.HasSuffix(wanted, "/") || (err == nil && info.IsDir()) {
		// A site's name makes no hidden file, and nothing that a command would take for an option.
		plain := strings.TrimLeft(safetext.Line(suggested[strings.LastIndexAny(suggested, `/\`)+1:], 200), ".- ")
		named = filepath.Join(named, cmp.Or(plain, "download"))
	}
	ending := filepath.Ext(named)
	if strings.HasSuffix(named, ".tar"+ending) {
		ending = ".tar" + ending
	}
	for number, stem := 2, strings.TrimSuffix(named, ending); ; number++ {
		path := filepath.Join(folder.Resolve("", filepath.Dir(named)), filepath.Base(named))
		name, inside := folder.Within(places.Folder, path)
		if places.Folder == "" || !inside || strings.HasPrefix(wanted, "~") || rules.Judge(places, agent.Auto, agent.Effect{Kind: agent.Edit, Path: path, Named: named}).Decision != rules.Allow {
			return "", fault.New(fault.Refused, "A download is not saved as %s, which is protected or outside the folder.", safetext.Quoted(cmp.Or(wanted, suggested), 200)).
				Fix("Give another path in the folder.")
		}
		if _, err := os.Lstat(path); err != nil {
			return name, nil
		}
		named = fmt.Sprintf("%s (%d)%s", stem, number, ending)
	}
}

// announce adds the downloads that have arrived to a step's result, with the first part of one that is a PDF.
func (s *Service) announce(ctx context.Context, work agent.Session, c *chrome, next step, result *agent.Result) {
	text := &result.Parts[0].Text
	failures, _ := c.failures.take(next.allowed)
	for _, each := range failures {
		*text += "\n" + each.text
	}
	if _, unfinished := c.downloads.count(); unfinished > 0 {
		*text += "\nA download is still on its way: wait for it."
	}
	fresh := c.downloads.news(next.allowed)
	if len(fresh) == 0 {
		return
	}
	var names []string
	for _, file := range fresh {
		names = append(names, safetext.Quoted(file.name, 100)+" ["+file.ref+"]")
	}
	*text += "\nDownloaded, and not yet in the folder: save(ref, path?) puts it there, and snapshot(ref) reads it.\n" + safetext.Fence("page", strings.Join(names, "\n"))
	if room := next.budget - len(*text); len(fresh) == 1 && strings.EqualFold(filepath.Ext(fresh[0].name), ".pdf") && room > 4*framing {
		read, err := s.readDownload(ctx, work, c, fresh[0], document.Place{}, room)
		if err != nil {
			read = agent.Textf("%v", err)
		}
		*text += "\n" + read.Parts[0].Text
		result.Parts = append(result.Parts, read.Parts[1:]...)
	}
}

func (s *Service) readDownload(ctx context.Context, work agent.Session, c *chrome, file download, from document.Place, budget int) (agent.Result, error) {
	data, err := os.ReadFile(filepath.Join(c.files, file.guid))
	if err != nil {
		return agent.Result{}, fault.New(fault.NotFound, "The download is gone.").Fix("Download it again.").Wrap(err)
	}
	mask := s.Secrets(ctx, work).Mask
	content, err := web.Open(ctx, web.Source{Name: file.name, Data: data}, mask)
	if err != nil {
		return agent.Result{}, err
	}
	part, err := content.Read(ctx, from, budget-framing, document.Options{Cache: s.Cache, Mask: mask})
	more := ""
	if part.Next != "" {
		more = "There is more: snapshot with ref " + file.ref + ", " + part.Next + " goes on. "
	}
	result := agent.Textf("%s\n%s", more+preamble, safetext.Fence("page", part.Text))
	result.Parts = append(result.Parts, part.Pictures...)
	return result, err
}
