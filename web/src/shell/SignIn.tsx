import { Failure } from "../ui/states";
import logo from "./logo.svg";

export function SignIn(props: { onToken: (token: string) => void; error: Error | null }) {
  // A whole sign-in link may be pasted too.
  const submit = (form: FormData) =>
    props.onToken(
      String(form.get("token"))
        .trim()
        .replace(/.*#token=/, ""),
    );
  return (
    <main className="entrance">
      <form className="card padded stack" action={submit}>
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to seenit</h1>
        <p className="quiet">Open the link that the server printed, or paste a token.</p>
        <label className="field">
          Token
          <input name="token" type="password" autoComplete="current-password" required autoFocus />
        </label>
        <Failure error={props.error} />
        <button className="primary">Sign in</button>
        <p className="quiet small">
          To make one, run <code>seenit token create NAME --role admin</code> on the server.
        </p>
      </form>
    </main>
  );
}
