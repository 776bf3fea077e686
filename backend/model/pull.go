package model

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/shirou/gopsutil/v4/mem"

	"sidepocket/backend/fault"
	"sidepocket/backend/model/wire"
	"sidepocket/backend/safetext"
)

const progressEvery = 100 * time.Millisecond

// Pull has Ollama download a model, and returns when it is installed. It publishes PullProgress meanwhile.
func (s *Service) Pull(ctx context.Context, name string) error {
	name = strings.TrimSpace(name)
	// People paste the command from Ollama's library.
	for _, prefix := range []string{"ollama pull ", "ollama run ", "ollama/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if name == "" {
		return fault.New(fault.Invalid, "No model is named.").Fix("Pick one from https://ollama.com/library.")
	}
	src, err := s.source(ollamaID)
	if err == nil {
		_, err = s.list(ctx, src)
	}
	if err != nil {
		return err
	}
	if err := s.download(ctx, src, name); err != nil {
		return err
	}
	var ref string
	if m, err := s.findIn(ctx, src, name); err == nil {
		ref = m.Ref
	}
	return s.adopt(ctx, ref)
}

func (s *Service) download(ctx context.Context, src source, name string) error {
	exchange := &wire.Exchange{Endpoint: s.endpoint(src, ollamaAPI, "")}
	var published time.Time
	var done bool
	err := ollamaClient(exchange).Pull(ctx, &api.PullRequest{Model: name}, func(progress api.ProgressResponse) error {
		done = progress.Status == "success"
		if now := s.clock.Now(); done || now.Sub(published) >= progressEvery {
			published = now
			s.events.Publish(PullProgress{Name: name, Status: progress.Status, Completed: progress.Completed, Total: progress.Total})
		}
		return nil
	})
	if err == nil && !done {
		err = io.ErrUnexpectedEOF
	}
	// Ollama gives a missing model no status of its own.
	if err = exchange.Explain(ctx, err); err != nil && (strings.Contains(err.Error(), "file does not exist") || strings.Contains(err.Error(), "invalid model name")) {
		return fault.New(fault.NoModel, "Ollama's library has no model %s.", safetext.Quoted(name, safetext.DefaultMax)).
			Fix("Check the name at https://ollama.com/library.")
	}
	return err
}

// tier is what a machine of some size can run.
type tier struct {
	window      int
	suggestions []Suggestion
}

// tierFor leaves room for the window beside the weights. Machines report a little less memory than they are sold with.
func tierFor(memory uint64) tier {
	tiny := Suggestion{"qwen3:1.7b", 1.4, "Very small. Calls tools in simple jobs; sees no pictures."}
	small := Suggestion{"qwen3.5:4b", 3.4, "Small. Calls tools and sees pictures."}
	medium := Suggestion{"qwen3.5:9b", 6.6, "Calls tools and sees pictures, so it suits folders and the phone."}
	large := Suggestion{"gpt-oss:20b", 14, "Reasons and calls tools; sees no pictures."}
	coder := Suggestion{"qwen3-coder:30b", 19, "Made for work on code; sees no pictures."}
	switch gigabytes := memory >> 30; {
	case gigabytes < 7:
		return tier{8192, []Suggestion{tiny}}
	case gigabytes < 14:
		return tier{16384, []Suggestion{small, tiny}}
	case gigabytes < 22:
		return tier{32768, []Suggestion{medium, small}}
	case gigabytes < 44:
		return tier{32768, []Suggestion{medium, large, small}}
	}
	return tier{65536, []Suggestion{coder, large, medium}}
}

// Suggestions lists Ollama models that fit this machine's memory, the best first.
func (s *Service) Suggestions() []Suggestion { return tierFor(s.memory()).suggestions }

func totalMemory() uint64 {
	memory, err := mem.VirtualMemory()
	if err != nil {
		return 8 << 30
	}
	return memory.Total
}
