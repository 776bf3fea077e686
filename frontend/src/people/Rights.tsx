import { Item, Section } from "../ui/Section";

export function Rights() {
  return (
    <Section title="What a guest can do on this computer" description="Invite only people whom you trust with this.">
      <div className="card">
        <Item
          title="Without asking you"
          detail="Spend your model credit, up to their limit. Read and change the files in a shared session’s folder, run commands that only read there, and schedule messages. See and operate a shared phone, with every app that is signed in on it. Use the drop-ins that you share, which run as you."
        />
        <Item
          title="Only when you allow it"
          detail="Any other command, which runs as you and is not sandboxed. Files outside the folder. A phone’s permissions and unlocking, and the payments that Sidepocket recognises."
        />
        <Item
          title="Not shown to them"
          detail="Your profile, memory, Assistant, browser, MCP servers and watches, and the sessions, phones and drop-ins that you have not shared. A shared session shows all that was ever said in it."
        />
      </div>
    </Section>
  );
}
