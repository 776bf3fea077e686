import { Check, Copy } from "lucide-react";
import { useState } from "react";

import { ClipboardSetText } from "../api/wailsjs/runtime/runtime";
import { IconButton } from "./Button";
import { attempt } from "./toast";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      onClick={() => attempt(ClipboardSetText(text).then(() => setCopied(true)))}
      onPointerLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}
