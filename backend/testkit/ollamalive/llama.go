package ollamalive

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sidepocket/backend/testkit"
)

// tensor is an entry of a safetensors header.
type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// writeAsLlama saves a Granite model as the Llama model that computes the same, since `ollama create` does not import Granite.
// This one is Llama but for four constant factors, which fold into the weights, and a fused gate.
func writeAsLlama(t testing.TB, dir string, configJSON, weights []byte) {
	var config map[string]any
	testkit.Check(t, json.Unmarshal(configJSON, &config))
	number := func(name string) float64 {
		value, _ := config[name].(float64)
		return value
	}
	embedding, residual := number("embedding_multiplier"), number("residual_multiplier")
	factors := map[string]float64{
		"embed_tokens.weight": embedding,
		// The embedding is the output layer too, so the last norm undoes its factor.
		"model.norm.weight":    1 / (embedding * number("logits_scaling")),
		"q_proj.weight":        number("attention_multiplier") * math.Sqrt(number("hidden_size")/number("num_attention_heads")),
		"o_proj.weight":        residual,
		"output_linear.weight": residual,
	}
	config["architectures"], config["model_type"] = []string{"LlamaForCausalLM"}, "llama"
	testkit.WriteFile(t, dir, "config.json", string(testkit.Must(json.Marshal(config))(t)))

	headerEnd := 8 + binary.LittleEndian.Uint64(weights)
	var granite map[string]tensor
	testkit.Check(t, json.Unmarshal(weights[8:headerEnd], &granite))
	delete(granite, "__metadata__")
	data, llama := weights[headerEnd:], map[string]tensor{}
	for name, entry := range granite {
		if entry.Type != "BF16" {
			t.Fatalf("%s is %s, not BF16", name, entry.Type)
		}
		start, end := entry.Offsets[0], entry.Offsets[1]
		for suffix, factor := range factors {
			if strings.HasSuffix(name, suffix) {
				scale(data[start:end], float32(factor))
			}
		}
		if layer, fused := strings.CutSuffix(name, "shared_mlp.input_linear.weight"); fused {
			half, middle := []int{entry.Shape[0] / 2, entry.Shape[1]}, (start+end)/2
			llama[layer+"mlp.gate_proj.weight"] = tensor{entry.Type, half, [2]int{start, middle}}
			llama[layer+"mlp.up_proj.weight"] = tensor{entry.Type, half, [2]int{middle, end}}
		} else {
			llama[strings.Replace(name, "shared_mlp.output_linear", "mlp.down_proj", 1)] = entry
		}
	}
	header := testkit.Must(json.Marshal(llama))(t)
	file := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data)
	testkit.Check(t, os.WriteFile(filepath.Join(dir, "model.safetensors"), file, 0o600))
}

// scale multiplies bfloat16 numbers in place. One is the upper half of a float32.
func scale(data []byte, factor float32) {
	const half = 1 << 15 // rounds to the nearest
	for number := range slices.Chunk(data, 2) {
		value := math.Float32frombits(uint32(binary.LittleEndian.Uint16(number)) << 16)
		binary.LittleEndian.PutUint16(number, uint16((math.Float32bits(value*factor)+half)>>16))
	}
}
