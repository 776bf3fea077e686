import "./watches.css";

import { useQuery } from "@tanstack/react-query";
import { FolderGit2, GitPullRequest, Plus } from "lucide-react";
import { useState } from "react";

import { Button } from "../ui/Button";
import { Section } from "../ui/Section";
import { Sentence } from "../ui/Sentence";
import { Empty, Loaded } from "../ui/States";
import { GitHubAccount } from "./GitHubAccount";
import { NewPullWatch, NewRepoWatch } from "./NewWatch";
import { readings, useWatches } from "./readings";
import { WatchRow } from "./WatchRow";

const pulls = {
  title: "Pull requests",
  description: "A session hears of failed checks, conflicts and reviews.",
  add: "Watch a pull request",
  icon: GitPullRequest,
  none: "No pull request is watched",
  hint: "Add one here, or type `/watch` in the session that works on it.",
  New: NewPullWatch,
};

const repositories = {
  title: "Repositories",
  description: "A session acts on what is new, up to twelve times an hour.",
  add: "Watch a repository",
  icon: FolderGit2,
  none: "No repository is watched",
  hint: "Add one here, or ask the Assistant.",
  New: NewRepoWatch,
};

export function WatchesScreen() {
  const watches = useWatches();
  const account = useQuery(readings.account);
  const [adding, setAdding] = useState<typeof pulls | null>(null);
  return (
    <>
      <Section title="GitHub" description="Watches only read, and only while Sidepocket is open.">
        <Loaded query={account}>{(loaded) => <GitHubAccount key={loaded.baseUrl} account={loaded} />}</Loaded>
      </Section>
      {[pulls, repositories].map((kind) => (
        <Section
          key={kind.title}
          title={kind.title}
          description={kind.description}
          action={
            <Button icon={Plus} onClick={() => setAdding(kind)}>
              {kind.add}
            </Button>
          }
        >
          <Loaded query={watches}>
            {(all) => {
              const own = all.filter(({ number }) => (number !== 0) === (kind === pulls));
              return (
                <div className="card">
                  {own.length === 0 && (
                    <Empty icon={kind.icon} title={kind.none}>
                      <p>
                        <Sentence text={kind.hint} />
                      </p>
                    </Empty>
                  )}
                  {own.map((each) => (
                    <WatchRow key={each.id} watch={each} />
                  ))}
                </div>
              );
            }}
          </Loaded>
        </Section>
      ))}
      {adding && <adding.New onClose={() => setAdding(null)} />}
    </>
  );
}
