import "./mcp.css";

import { useQuery } from "@tanstack/react-query";
import { Import, Plus, Server } from "lucide-react";
import { useState } from "react";

import { Extensions, MCP } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh } from "../api/queries";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { CopyButton } from "../ui/CopyButton";
import { Section } from "../ui/Section";
import { Empty, Loaded } from "../ui/States";
import { attempt } from "../ui/toast";
import { ImportServers } from "./ImportServers";
import { AddServer } from "./ServerDialogs";
import { ServerRow } from "./ServerRow";

const overview = fresh(["mcp"], () => MCP.List());

export function McpScreen() {
  const servers = useQuery(overview);
  const [adding, setAdding] = useState(false);
  const [importing, setImporting] = useState(false);
  useBackendEvent("mcp", () => void refresh(overview.queryKey));
  useBackendEvent("extensions", () => void refresh(overview.queryKey));
  return (
    <>
      <Section
        title="Servers"
        description="Folder sessions use them. In Ask mode, each tool asks first."
        action={
          <>
            <Button icon={Import} onClick={() => setImporting(true)}>
              Import
            </Button>
            <Button icon={Plus} onClick={() => setAdding(true)}>
              Add a server
            </Button>
          </>
        }
      >
        <Loaded query={servers}>
          {({ on, servers, searched }) => (
            <>
              {!on && (
                <Callout level="warning" message="MCP servers are turned off in Extensions, so none runs.">
                  <Button onClick={() => attempt(Extensions.Enable("builtin:mcp", true))}>Turn on</Button>
                </Callout>
              )}
              <div className="card">
                {servers.length === 0 && (
                  <Empty icon={Server} title="No servers yet">
                    <p>
                      Paste a block from a server’s instructions, or import from Claude Desktop, Claude Code or Cursor.
                    </p>
                  </Empty>
                )}
                {servers.map((server) => (
                  <ServerRow key={server.id} server={server} />
                ))}
              </div>
              {searched && <p className="detail">With so many tools, agents find the ones they need by search.</p>}
            </>
          )}
        </Loaded>
      </Section>
      <OfferThePhone />
      {importing && <ImportServers onClose={() => setImporting(false)} />}
      {adding && <AddServer onClose={() => setAdding(false)} />}
    </>
  );
}

function OfferThePhone() {
  const block = useQuery(fresh(["mcpBlock"], () => MCP.OwnBlock()));
  return (
    <Section
      title="Offer your phone to another agent"
      description="Add this to Claude Desktop, Cursor or another MCP client. What it does shows up here as a task."
      action={block.data && <CopyButton text={block.data} label="Copy the block" />}
    >
      <Loaded query={block}>
        {(text) => (
          <pre className="output selectable" tabIndex={0}>
            {text}
          </pre>
        )}
      </Loaded>
    </Section>
  );
}
