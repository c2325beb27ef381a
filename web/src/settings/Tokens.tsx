import { send } from "../api/client";
import { useApi, useChange } from "../api/queries";
import { ROLES, useSession } from "../api/session";
import type { Token } from "../api/types";
import { capital, when } from "../lib/format";
import { ConfirmButton } from "../ui/ConfirmButton";
import { Failure, Loaded } from "../ui/states";

type NewToken = Token & { token: string };

function Secret({ created }: { created: NewToken }) {
  const link = new URL(`#token=${created.token}`, location.href).href;
  return (
    <div className="card padded stack tight" role="status">
      <strong>Copy {created.name}'s token now. It can't be shown again.</strong>
      {Object.entries({ "New token": created.token, "Sign-in link": link }).map(([name, value]) => (
        <label key={name} className="field">
          {name}
          <input readOnly value={value} onFocus={({ target }) => target.select()} />
        </label>
      ))}
    </div>
  );
}

function TokenRow({ token, onRevoke }: { token: Token; onRevoke: () => void }) {
  const isOwn = useSession().token.id === token.id;
  return (
    <li className="line">
      <span className="name">
        {token.name}
        <small>
          {capital(token.role)} · made {when(token.created)} · {token.id}
        </small>
      </span>
      {token.revoked ? (
        <span className="badge">Revoked</span>
      ) : (
        <ConfirmButton action="Revoke" question={`Revoke ${token.name}?`} onConfirm={onRevoke}>
          It stops working at once. {isOwn && "You are signed in with it, and will be signed out."}
        </ConfirmButton>
      )}
    </li>
  );
}

export function Tokens() {
  const create = useChange((form: FormData) =>
    send<NewToken>("POST", "tokens", Object.fromEntries(form)),
  );
  const revoke = useChange((id: string) => send("DELETE", `tokens/${id}`));
  return (
    <section className="stack tight">
      <h2>Tokens</h2>
      <p className="quiet">
        Submit sends files and learns its own verdicts. Review also works the queue and sees the
        library. Admin can do everything.
      </p>
      <Loaded query={useApi<Token[]>("tokens")}>
        {(tokens) => (
          <ul className="card rows">
            {tokens.map((token) => (
              <TokenRow key={token.id} token={token} onRevoke={() => revoke.mutate(token.id)} />
            ))}
            <li>
              <form className="line fields" action={(form) => create.mutate(form)}>
                <label className="field grows">
                  Name
                  <input name="name" required maxLength={100} placeholder="Who or what holds it" />
                </label>
                <label className="field">
                  Role
                  <select name="role">
                    {ROLES.map((role) => (
                      <option key={role} value={role}>
                        {capital(role)}
                      </option>
                    ))}
                  </select>
                </label>
                <button>Create token</button>
              </form>
            </li>
          </ul>
        )}
      </Loaded>
      <Failure error={create.error ?? revoke.error} />
      {create.data && <Secret created={create.data} />}
    </section>
  );
}
