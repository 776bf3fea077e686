import type { Provider } from "../api";
import { Section } from "../ui/Section";
import { AddServer } from "./AddServer";
import { PiImport } from "./PiImport";
import { ProviderItem } from "./ProviderItem";

/** Every provider but Ollama, and the ways to add more. */
export function Accounts({ title, providers }: { title: string; providers: Provider[] }) {
  return (
    <Section title={title} description="Keys are kept in your system’s keychain, and nowhere else.">
      <PiImport />
      <div className="card">
        {providers.map((each) => each.origin !== "ollama" && <ProviderItem key={each.id} provider={each} />)}
        <AddServer />
      </div>
    </Section>
  );
}
