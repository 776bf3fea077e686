import { X } from "lucide-react";
import { useEffect, useState } from "react";

import { IconButton } from "./Button";
import { Callout } from "./Callout";
import { dismissToast, type Toast, useToasts } from "./toast";

const lifetimes = { info: 5000, warning: 10_000, error: 15_000 };

export function Toasts() {
  const { toasts } = useToasts();
  return (
    <div className="toasts" aria-live="polite">
      {toasts.map((toast) => (
        <ToastCard key={toast.message} toast={toast} />
      ))}
    </div>
  );
}

function ToastCard({ toast }: { toast: Toast }) {
  const [held, setHeld] = useState(false);
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismissToast(toast.message), lifetimes[toast.level]);
    return () => clearTimeout(timer);
  }, [toast, held]);

  return (
    <div className="toast" onPointerEnter={() => setHeld(true)} onPointerLeave={() => setHeld(false)}>
      <Callout {...toast}>
        <IconButton icon={X} label="Dismiss" onClick={() => dismissToast(toast.message)} />
      </Callout>
    </div>
  );
}
