import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";

import { failureOf } from "../api/failure";
import { Button } from "../ui/Button";
import { Empty } from "../ui/States";

/** Catches an error in drawing, which would otherwise leave a blank window. */
export class Crash extends Component<{ children: ReactNode }, { message: string | null }> {
  override state: { message: string | null } = { message: null };

  static getDerivedStateFromError(error: unknown) {
    return { message: failureOf(error).message };
  }

  override render() {
    if (this.state.message === null) return this.props.children;
    return (
      <Empty icon={TriangleAlert} title="The window ran into a problem">
        <p>Your sessions are safe, and running work goes on. {this.state.message}</p>
        <Button onClick={() => location.reload()}>Reload the window</Button>
      </Empty>
    );
  }
}
