import { Link } from "wouter";
import { send } from "../api/client";
import { useChange } from "../api/queries";
import { useCan, useSession } from "../api/session";
import { setPreferences, usePreferences, type Preferences } from "../lib/preferences";
import { Choice } from "../ui/Choice";
import { Heading } from "../ui/Heading";
import { Failure } from "../ui/states";
import { Collections } from "./Collections";
import { Tokens } from "./Tokens";

const THEMES: [Preferences["theme"], string][] = [
  ["system", "System"],
  ["light", "Light"],
  ["dark", "Dark"],
];

function Toggle(props: { name: "blur" | "shortcuts"; title: string; detail: string }) {
  return (
    <li>
      <label className="line">
        <span className="name wraps">
          {props.title}
          <small>{props.detail}</small>
        </span>
        <input
          type="checkbox"
          checked={usePreferences()[props.name]}
          onChange={({ target }) => setPreferences({ [props.name]: target.checked })}
        />
      </label>
    </li>
  );
}

export function SettingsPage() {
  const { token, version } = useSession();
  const { theme } = usePreferences();
  const isAdmin = useCan("admin");
  const signOut = useChange(() => send("DELETE", "session").then(() => location.reload()));
  return (
    <div className="page narrow">
      <Heading title="Settings" detail={`Signed in as ${token.name}, with the ${token.role} role.`}>
        <button onClick={() => signOut.mutate()}>Sign out</button>
      </Heading>
      <Failure error={signOut.error} />
      <section className="stack tight">
        <h2>This browser</h2>
        <ul className="card rows">
          <Toggle name="blur" title="Blur pictures" detail="Until you choose to reveal them." />
          <Toggle
            name="shortcuts"
            title="Keyboard shortcuts"
            detail="Single keys, which can get in a screen reader's way."
          />
          <li className="line">
            <span className="name">Theme</span>
            <Choice
              label="Theme"
              value={theme}
              options={THEMES}
              onChange={(theme) => setPreferences({ theme })}
            />
          </li>
        </ul>
      </section>
      {isAdmin && <Collections />}
      {isAdmin && <Tokens />}
      <p className="quiet small">
        seenit {version} · <Link href="/api">API reference</Link> ·{" "}
        <a href="assets/licences.md">Licences</a>
      </p>
    </div>
  );
}
