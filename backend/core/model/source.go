package model

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sidepocket/backend/base/fault"
	"sidepocket/backend/base/lists"
	"sidepocket/backend/base/safetext"
	"sidepocket/backend/core/agent"
	"sidepocket/backend/core/model/catalog"
	"sidepocket/backend/core/model/pi"
	"sidepocket/backend/core/model/wire"
)

// The ids of the built-in providers, which are Pi's too.
const (
	ollamaID     = "ollama"
	anthropicID  = "anthropic"
	openAIID     = "openai"
	googleID     = "google"
	openRouterID = "openrouter"
)

// The values of Provider.Origin.
const (
	fromOllama = "ollama"
	fromHosted = "hosted"
	fromServer = "server"
	fromPi     = "pi"
)

// unreadableID is the id of the source that stands, last, for a models.json that cannot be read.
const unreadableID = "models.json"

// ollamaAPI stands beside the APIs that package pi names.
const ollamaAPI = "ollama"

// source is a provider as it is configured now.
type source struct {
	Provider
	api         string
	urlVariable string
	// fileKey and headers come from models.json.
	fileKey pi.Value
	headers map[string]pi.Value
	// paired is true when models.json gives both the address and the key. The environment then changes neither.
	paired bool
	// plan is true when requests carry a ChatGPT token.
	plan bool
	// planned is true when the sign-in in use is a ChatGPT plan, and client then names its account.
	planned bool
	client  string
	// workspace goes with an Anthropic key, or is "".
	workspace string
	// loadedPath is where an added server tells how its models are loaded, or "".
	loadedPath string
	// unlisted stands in until its list has been read, and declared holds the models of its entry in models.json.
	unlisted []catalog.Model
	declared []pi.Model
	// needsKey is false for a server that may work without one.
	needsKey bool
	// broken says what is wrong with its configuration.
	broken error
}

// spec is a model of a source.
type spec struct {
	agent.ModelInfo
	id string
	// api is "" when it is the source's.
	api string
	// budgeted is true for a model that takes its thinking as a number of tokens, not as a level.
	budgeted bool
	// parameters is the model's size, or 0 when its listing tells none.
	parameters float64
	// stated is what the person has said of it, in the app or in models.json.
	stated catalog.Model
}

func builtIn() []source {
	hosted := func(api, urlVariable string, provider Provider) source {
		provider.Origin = fromHosted
		return source{Provider: provider, api: api, urlVariable: urlVariable, needsKey: true}
	}
	return []source{
		{api: ollamaAPI, urlVariable: "OLLAMA_HOST", Provider: Provider{
			ID: ollamaID, Name: "Ollama", Origin: fromOllama, BaseURL: "http://127.0.0.1:" + ollamaPort,
		}},
		hosted(pi.Anthropic, "ANTHROPIC_BASE_URL", Provider{
			ID: anthropicID, Name: "Anthropic", BaseURL: "https://api.anthropic.com",
			KeyVariable: "ANTHROPIC_API_KEY", KeyURL: "https://console.anthropic.com/settings/keys",
			Hint: "Claude needs an API key: a Claude subscription cannot be used in other apps.",
		}),
		hosted(pi.Responses, "OPENAI_BASE_URL", Provider{
			ID: openAIID, Name: "OpenAI", BaseURL: openAIAddress,
			KeyVariable: "OPENAI_API_KEY", KeyURL: "https://platform.openai.com/api-keys",
			BrowserSignIn: "Continue with ChatGPT", Hint: "Use an API key, or a ChatGPT Plus or Pro plan.",
		}),
		hosted(pi.Gemini, "GOOGLE_GEMINI_BASE_URL", Provider{
			ID: googleID, Name: "Google Gemini", BaseURL: "https://generativelanguage.googleapis.com",
			KeyVariable: "GEMINI_API_KEY", KeyURL: "https://aistudio.google.com/apikey",
		}),
		hosted(pi.Completions, "OPENROUTER_BASE_URL", Provider{
			ID: openRouterID, Name: "OpenRouter", BaseURL: "https://openrouter.ai/api/v1",
			KeyVariable: "OPENROUTER_API_KEY", KeyURL: "https://openrouter.ai/settings/keys",
			BrowserSignIn: "Sign in with OpenRouter",
		}),
	}
}

func builtInIDs() []string { return []string{ollamaID, anthropicID, openAIID, googleID, openRouterID} }

// sources lists the providers.
func (s *Service) sources() []source {
	sources := s.configured()
	for i := range sources {
		applyAddress(&sources[i], s.options.Getenv)
		s.applySignIn(&sources[i])
	}
	return sources
}

// configured is the providers before the environment and the sign-ins. It reads models.json every time, which is how a change is picked up.
func (s *Service) configured() []source {
	sources := builtIn()
	for _, added := range s.servers.Get() {
		sources = append(sources, added.source())
	}
	entries, err := s.piProviders()
	if err != nil {
		for i, src := range sources {
			// The file may send it to another address, which its usual one must not replace, or give the prices that a limit needs.
			if s.pi.Mentions(`"` + src.ID + `":`) {
				sources[i].broken = err
			}
		}
		sources = append(sources, source{Provider: Provider{ID: unreadableID, Name: "Pi's models.json", Origin: fromPi}, broken: err})
	}
	for _, entry := range entries {
		err = errors.Join(err, entry.Problem)
		switch index := slices.IndexFunc(sources, func(src source) bool { return src.ID == entry.ID }); {
		case index < 0:
			sources = append(sources, source{Provider: Provider{ID: entry.ID, Name: entry.ID, Origin: fromPi}}.with(entry))
		case sources[index].Origin == fromServer && entry.Problem == nil && !sources[index].isAt(entry.BaseURL):
			err = errors.Join(err, fault.New(fault.Invalid, "models.json gives %s another address than the server of that name has, so that entry is not used.", entry.ID).
				Fix("Leave out its baseUrl, or give the entry another name."))
		default:
			sources[index] = sources[index].with(entry)
		}
	}
	s.report("models.json", err)
	return sources
}

func (s *Service) piProviders() ([]pi.Provider, error) {
	return s.pi.Providers(append(builtInIDs(), lists.Map(s.servers.Get(), func(added server) string { return added.ID })...))
}

// isAt reports whether address, if there is one, is src's.
func (src source) isAt(address string) bool {
	return address == "" || strings.TrimSuffix(address, "/v1") == src.keyAddress()
}

// applySignIn notes what was given with the sign-in.
func (s *Service) applySignIn(src *source) {
	if src.ID != openAIID && src.ID != anthropicID {
		return
	}
	signedIn, kept := s.account(*src)
	src.planned, src.client, src.workspace, src.unlisted = signedIn.Plan, signedIn.Client, signedIn.Workspace, signedIn.Models
	if src.ID == anthropicID && kept == "" && !src.paired {
		src.workspace = strings.TrimSpace(s.options.Getenv(workspaceVariable))
	}
}

// with applies an entry of models.json.
func (src source) with(entry pi.Provider) source {
	if src.broken = entry.Problem; src.broken != nil {
		return src
	}
	if src.Origin != fromServer {
		src.BaseURL = cmp.Or(entry.BaseURL, src.BaseURL)
	}
	if src.ID == ollamaID {
		// Pi reaches Ollama through its compatible API. The native one tells more, and can set the window.
		src.BaseURL = strings.TrimSuffix(src.BaseURL, "/v1")
		return src
	}
	src.fileKey, src.headers = entry.APIKey, entry.Headers
	if src.paired = entry.BaseURL != "" && entry.APIKey != ""; src.paired {
		src.urlVariable, src.KeyVariable = "", ""
	}
	src.needsKey = src.needsKey || entry.APIKey != "" || (src.Origin == fromPi && !wire.Nearby(src.BaseURL) && len(entry.Headers) == 0)
	if variables := entry.APIKey.Variables(); len(variables) > 0 {
		src.KeyVariable = cmp.Or(src.KeyVariable, variables[0])
	}
	if entry.APIKey.IsCommand() {
		src.Hint = "Its apiKey in models.json is a command, which Sidepocket does not run. Enter the key here."
	}
	for _, m := range entry.Models {
		src.api = cmp.Or(src.api, m.API)
	}
	src.declared = entry.Models
	return src
}

// applyAddress lets the environment move a built-in provider.
func applyAddress(src *source, getenv func(string) string) {
	if src.urlVariable == "" {
		return
	}
	text := strings.Trim(getenv(src.urlVariable), " \t\"'")
	if text == "" {
		return
	}
	if src.ID == ollamaID {
		text = ollamaAddress(text)
	}
	var err error
	if src.BaseURL, err = wire.ParseAddress(text); err != nil {
		src.broken = fault.New(fault.Invalid, "%s is not a plain web address.", src.urlVariable).Fix("Correct it or unset it.")
	}
}

func (s *Service) source(id string) (source, error) {
	sources := s.sources()
	id = strings.TrimSpace(id)
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if index := slices.IndexFunc(sources, func(src source) bool { return same(src.ID, id) }); index >= 0 {
			return sources[index], nil
		}
	}
	ids := lists.Map(sources, func(src source) string { return src.ID })
	return source{}, fault.New(fault.NotFound, "There is no provider %s.", safetext.Quoted(id, 24)).Fix("The providers are: %s.", strings.Join(ids, ", "))
}

// own completes a model's description with what follows from its source.
func (src source) own(m spec) spec {
	m.Ref, m.Provider, m.api = src.ID+"/"+m.id, src.ID, cmp.Or(m.api, src.api)
	m.Name = cmp.Or(m.Name, m.id)
	if len(m.Thinking) == 0 {
		m.Thinking = []string{off}
	}
	// A hosted provider on loopback is a proxy, and so is Ollama for its cloud models.
	cloud := strings.HasSuffix(m.id, ":cloud") || strings.HasSuffix(m.id, "-cloud") || (src.ID == ollamaID && !m.Local)
	m.Local = src.Origin != fromHosted && wire.Local(src.BaseURL) && !cloud
	// Any other server on the network may be a gateway to one that charges.
	if m.Price == nil && (m.Local || (src.ID == ollamaID && wire.Nearby(src.BaseURL) && !cloud)) {
		m.Price = &agent.Price{}
	}
	return m
}
