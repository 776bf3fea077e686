import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import { failureOf } from "../api/failure";
import { Button } from "./Button";
import { Spinner } from "./Spinner";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="state">
      <Icon />
      <h3>{title}</h3>
      {children}
    </div>
  );
}

export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <div className="state loading" role="status">
      <Spinner />
      {label}
    </div>
  );
}

export function LoadFailed({ error, retry }: { error: unknown; retry: () => void }) {
  return (
    <Empty icon={CircleAlert} title="This could not be loaded">
      <p className="selectable" role="alert">
        {failureOf(error).message}
      </p>
      <Button onClick={retry}>Try again</Button>
    </Empty>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  label?: string;
  children: (data: T) => ReactNode;
}

/** Draws a query's data, or its loading or error state. */
export function Loaded<T>({ query, label, children }: LoadedProps<T>) {
  if (query.isPending) return <Loading label={label} />;
  if (query.isError) return <LoadFailed error={query.error} retry={() => void query.refetch()} />;
  return children(query.data);
}
