package changes

import (
	"cmp"
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sidepocket/backend/base/folder"
	"sidepocket/backend/core/agent"
)

const (
	// stopGrace is how long recording may hold up a Stop. It goes on in the background.
	stopGrace = 500 * time.Millisecond
	// prompt is how long saving may take before the person is told, and the folder is looked at again for their own saves meanwhile.
	prompt = 100 * time.Millisecond
)

// beforeAsking saves the folder while the person decides on a command.
func (s *Service) beforeAsking(ctx context.Context, session agent.Session, effect agent.Effect) {
	root := s.rootFor(session, effect)
	if root == "" || effect.Kind != agent.Command {
		return
	}
	s.inBackground(session.ID, func() error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.life, cancel)()
		_, _ = s.observeLocked(ctx, whole(root)) // The call looks again, and reports what fails.
		return nil
	})
}

func (s *Service) observeLocked(ctx context.Context, in scope) (o *observation, err error) {
	if err := s.recover(ctx); err != nil {
		return nil, err
	}
	err = s.folders.with(ctx, in.root, func() error {
		o, err = s.observe(ctx, in)
		return err
	})
	return o, err
}

func (s *Service) beforeAction(ctx context.Context, run agent.Run, effect agent.Effect) (agent.Done, error) {
	session := run.Session()
	c := &call{author: authorOf(session), turn: session.Turn, claim: claim{Folder: s.rootFor(session, effect)}}
	if c.Folder == "" {
		return func(bool) {}, nil
	}
	if err := cmp.Or(s.recover(ctx), s.noteOutside(c, effect)); err != nil {
		return nil, err
	}
	if effect.Kind == agent.Edit {
		return s.beginEdit(ctx, c, effect.Path)
	}
	told := make(chan struct{})
	slow := time.AfterFunc(3*prompt, func() { run.Status("Saving the folder, so that this can be undone"); close(told) })
	defer func() {
		if !slow.Stop() {
			<-told
			run.Status("")
		}
	}()
	return s.beginCommand(ctx, c, effect)
}

// note adds to what a turn says that Undo cannot bring back.
func (s *Service) note(c *call, text string) error {
	defer s.announce(c.author)
	return s.DB.Write(func(tx *sql.Tx) error { return s.saveTurn(tx, c, text) })
}

func (s *Service) noteOutside(c *call, effect agent.Effect) error {
	var names []string
	w := s.walker(c.Folder)
	for _, target := range effect.Reach.Destroys {
		if _, err := os.Lstat(target.Path); (err == nil || effect.Kind == agent.Edit) && target.Path != c.Folder && !w.covers(target.Path) {
			names = append(names, target.Path)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return s.note(c, "Undo cannot take back the change to "+someOf(slices.Compact(names))+", where nothing is recorded.")
}

// gitMoves grows with each commit, and each change of branch, of the repository that holds a folder.
func gitMoves(dir string) int64 {
	info, err := os.Stat(filepath.Join(folder.GitDir(folder.Lineage(dir)[0]), "logs", "HEAD"))
	if err != nil {
		return 0
	}
	return info.Size()
}

// beginEdit saves the one file, and has the folder to itself until the edit is done.
func (s *Service) beginEdit(ctx context.Context, c *call, path string) (agent.Done, error) {
	w := s.walker(c.Folder)
	if !w.covers(path) {
		return func(bool) {}, nil
	}
	unlock, err := s.folders.lock(ctx, c.Folder)
	if err != nil {
		return nil, err
	}
	c.Origin, c.Writes, c.Complete = byEdit, []string{w.spell(path)}, true
	if _, err = s.observe(ctx, c.scope()); err == nil {
		err = s.open(c, "")
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return func(failed bool) {
		defer unlock()
		// An edit that failed wrote nothing, so a change to its file is the person's.
		if failed && ctx.Err() == nil {
			s.forget(c)
		}
		_, err := s.close(s.life, c, func() {})
		s.inBackground(c.session, func() error { return err })
	}, nil
}

// beginCommand saves the whole folder. Others may work in it while the command runs.
func (s *Service) beginCommand(ctx context.Context, c *call, effect agent.Effect) (agent.Done, error) {
	c.Origin, c.Writes, c.Complete, c.Arrivals = byCommand, effect.Reach.Writes, effect.Reach.Complete, effect.Reach.Arrivals
	for _, word := range folder.NamesIn(effect.Command) {
		c.Words = append(c.Words, filepath.Base(fold(word)))
	}
	err := s.folders.with(ctx, c.Folder, func() error {
		c.looked = time.Now()
		o, err := s.observe(ctx, c.scope())
		for again := 0; err == nil && o.took > prompt && again < 2; again++ {
			o, err = s.observe(ctx, c.scope())
		}
		if err != nil {
			return err
		}
		c.KnownOnly = o.unlisted
		return s.open(c, o.gaps())
	})
	if err != nil {
		return nil, err
	}
	moves := gitMoves(c.Folder)
	return func(bool) {
		// Only the look fixes the moment. Saving what it found goes on while the model thinks.
		looked, hasLooked := context.WithCancel(context.Background())
		c.over.Store(true)
		s.inBackground(c.session, func() error {
			defer hasLooked()
			unlock, err := s.folders.lock(s.life, c.Folder)
			if err != nil {
				s.abandon(c)
				return err
			}
			defer unlock()
			if !c.Background && gitMoves(c.Folder) != moves {
				_ = s.note(c, "Undo puts back files, but not git's commits or its branch.") // The session may be gone.
			}
			_, err = s.close(s.life, c, hasLooked)
			return err
		})
		defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, hasLooked) })()
		<-looked.Done()
	}, nil
}

// gaps says which folders a command could change unnoticed, or gives "".
func (o *observation) gaps() string {
	var names []string
	for path, v := range o.now {
		if v.mode.IsDir() && (v.content == crowded || v.content == unseen) {
			names = append(names, nameIn(o.root, path)+"/")
		}
	}
	if o.unlisted {
		names = []string{"the folder"}
	}
	if len(names) == 0 {
		return ""
	}
	return "What commands changed in " + someOf(names) + " is not recorded: it holds too many files, or cannot be read."
}
