import "./welcome.css";

import { useQuery } from "@tanstack/react-query";

import { queries } from "../api/queries";
import { finishWelcome } from "../navigation/navigation";
import { Accounts } from "../providers/Accounts";
import { Ollama } from "../providers/Ollama";
import { Button } from "../ui/Button";
import { Logo } from "../ui/Logo";
import { Section } from "../ui/Section";
import { Loaded } from "../ui/States";

/** The first run. It gives way to the composer by itself, as soon as there is a model. */
export function Welcome() {
  const providers = useQuery(queries.providers);
  return (
    <main className="welcome">
      <header>
        <Logo size={52} />
        <h1>Welcome to Sidepocket</h1>
        <p className="muted">An agent that works in your folders and on your Android phone. First, give it a model.</p>
      </header>
      <Loaded query={providers} label="Looking for models…">
        {(all) => (
          <div className="welcome-choices">
            <Section title="Run one on this computer" description="Free and private.">
              <div className="card">
                {all.map((each) => each.origin === "ollama" && <Ollama key={each.id} provider={each} />)}
              </div>
            </Section>
            <Accounts title="Or use an account" providers={all} />
          </div>
        )}
      </Loaded>
      <Button variant="quiet" onClick={finishWelcome}>
        Skip for now
      </Button>
    </main>
  );
}
