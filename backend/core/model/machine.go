package model

import (
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/mem"
)

// tier is what a machine of some size can run.
type tier struct {
	window      int
	suggestions []Suggestion
}

// tierFor leaves room for the window beside the weights. Machines report a little less memory than they are sold with.
func tierFor(memory uint64) tier {
	tiny := Suggestion{"qwen3:1.7b", 1.4, "Very small. For simple jobs; sees no pictures."}
	small := Suggestion{"qwen3.5:4b", 3.4, "Small, and sees pictures."}
	medium := Suggestion{"qwen3.5:9b", 6.6, "Sees pictures, so it suits folders and the phone."}
	large := Suggestion{"gpt-oss:20b", 14, "Thinks before it acts; sees no pictures."}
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

// ollamaWindow is the largest num_ctx for this machine. It never varies, since a change reloads the model.
func (s *Service) ollamaWindow() int {
	if chosen, err := strconv.Atoi(strings.TrimSpace(s.options.Getenv("OLLAMA_CONTEXT_LENGTH"))); err == nil && chosen > 0 {
		return chosen
	}
	return tierFor(s.memory()).window
}
