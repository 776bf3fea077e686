package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/front/instance"
)

func (p *program) modelsCommand() *cobra.Command {
	var refresh bool
	fetch := func(ctx context.Context) ([]agent.ModelInfo, error) { return p.usableModels(ctx, refresh), nil }
	command := listing(p, "models", "List the models that can be used now", fetch, "MODEL\tWINDOW\t$/M IN, OUT\tCAN", func(info agent.ModelInfo) []string {
		price := "no price"
		if info.Price != nil {
			price = fmt.Sprintf("%.2f, %.2f", info.Price.Input, info.Price.Output)
		}
		var abilities []string
		if info.Tools {
			abilities = append(abilities, "tools")
		}
		if info.Vision {
			abilities = append(abilities, "vision")
		}
		if len(info.Thinking) > 1 {
			abilities = append(abilities, "thinking")
		}
		return []string{info.Ref, fmt.Sprint(info.Window), price, strings.Join(abilities, ", ")}
	})
	command.Flags().BoolVar(&refresh, "refresh", false, "read every provider's list now, however new the kept one is")
	return command
}

// usableModels also says, on standard error, why any are missing or may be out of date.
func (p *program) usableModels(ctx context.Context, refresh bool) []agent.ModelInfo {
	p.tell(Unheeded(p.app, p.caller.Request))
	if err := p.app.Models.Refresh(ctx, refresh); err != nil {
		fmt.Fprintln(p.caller.Stderr, err)
	}
	models := p.app.Models.Models(ctx)
	for _, provider := range p.app.Models.Providers(ctx) {
		// Most people who use a hosted model have no Ollama, and need not hear of it.
		if provider.Problem != "" && (provider.Origin != "ollama" || len(models) == 0) {
			fmt.Fprintln(p.caller.Stderr, provider.Problem)
		}
	}
	if len(models) == 0 {
		fmt.Fprintln(p.caller.Stderr, "No model is ready. Start Ollama, or run `sidepocket signin PROVIDER` for anthropic, openai, google or openrouter.")
	}
	return models
}

func (p *program) signInCommand() *cobra.Command {
	var workspace string
	command := &cobra.Command{
		Use: "signin PROVIDER", Short: "Check an API key and keep it in the keychain", Args: cobra.ExactArgs(1),
		Long: "Checks an API key and keeps it in the keychain. The key is read from a prompt, or from standard input.",
		RunE: p.does(func(ctx context.Context, args []string) error {
			if err := p.checkAddress(args[0]); err != nil {
				return err
			}
			how := instance.All
			if p.caller.CanPrompt {
				how = instance.Secret
				fmt.Fprintf(p.caller.Stderr, "API key for %s: ", args[0])
			}
			key, err := p.readText(ctx, how)
			if err != nil {
				return err
			}
			if err := p.app.Models.SignIn(ctx, args[0], key, workspace, false); err != nil {
				return err
			}
			return p.say("Signed in to %s.", args[0])
		}),
	}
	command.Flags().StringVar(&workspace, "workspace", "", "the id of the workspace, for an Anthropic key that belongs to no single one")
	return command
}

func (p *program) signOutCommand() *cobra.Command {
	return &cobra.Command{
		Use: "signout PROVIDER", Short: "Remove a provider's key from the keychain", Args: cobra.ExactArgs(1),
		RunE: p.does(func(ctx context.Context, args []string) error {
			if err := p.app.Models.SignOut(ctx, args[0]); err != nil {
				return err
			}
			return p.say("Signed out of %s.", args[0])
		}),
	}
}
