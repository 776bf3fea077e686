import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";

import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { CopyButton } from "../ui/CopyButton";
import { formatBytes } from "../ui/format";
import { Link } from "../ui/Link";
import { useShortPath } from "../ui/paths";
import { Loaded } from "../ui/States";
import { downloadTools, toolsOffer, useDownload } from "./setup";

export function GetTools() {
  const offer = useQuery(toolsOffer);
  const shortPath = useShortPath();
  return (
    <Loaded query={offer}>
      {({ address, licence, folder, command }) => (
        <>
          <p>
            Sidepocket talks to a phone through adb, a small free program in Google’s “platform-tools”. This computer
            does not have it yet.
          </p>
          {address && (
            <>
              <p className="detail selectable">
                Downloading accepts the <Link address={licence}>Android SDK licence</Link>. It fetches {address} into{" "}
                {shortPath(folder)}.
              </p>
              <DownloadButton />
            </>
          )}
          <p className="detail">{address ? "Or run" : "Run"} this in a terminal:</p>
          <div className="row">
            <code className="inline-code selectable">{command}</code>
            <CopyButton text={command} label="Copy the command" />
          </div>
        </>
      )}
    </Loaded>
  );
}

function DownloadButton() {
  const { progress, error } = useDownload();
  return (
    <>
      <div className="row">
        <Button variant="primary" icon={Download} busy={progress !== null} onClick={() => void downloadTools()}>
          Accept and download
        </Button>
        {progress && progress.total > 0 && (
          <>
            <progress className="grow" aria-label="Downloaded" value={progress.completed} max={progress.total} />
            <span className="detail">of {formatBytes(progress.total)}</span>
          </>
        )}
      </div>
      <Problem error={error} />
    </>
  );
}
