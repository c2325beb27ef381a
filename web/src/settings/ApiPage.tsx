import { Download } from "lucide-react";
import { url } from "../api/client";
import { useFixed } from "../api/queries";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/states";
import { notation, parts, type OpenApi } from "./openapi";

function Endpoints({ api }: { api: OpenApi }) {
  const all = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, operation })),
  );
  return [...new Set(all.map(({ operation }) => operation.tags[0]))].map((tag) => (
    <section key={tag} className="stack tight">
      <h2>{tag}</h2>
      <div className="card rows">
        {all
          .filter(({ operation }) => operation.tags[0] === tag)
          .map(({ path, method, operation }) => (
            <details key={method + path} className="endpoint">
              <summary className="line">
                <span className="badge">{method.toUpperCase()}</span>
                <span className="name wraps">
                  {path}
                  <small>{operation.description}</small>
                </span>
              </summary>
              {parts(operation).map(([title, schema]) => (
                <div key={title}>
                  <span className="label">{title}</span>
                  <pre tabIndex={0}>{notation(schema, api)}</pre>
                </div>
              ))}
            </details>
          ))}
      </div>
    </section>
  ));
}

export function ApiPage() {
  const address = url("openapi.json");
  const detail = (
    <>
      Send a token as <code>Authorization: Bearer TOKEN</code>.
    </>
  );
  return (
    <div className="page narrow">
      <Heading title="API reference" detail={detail}>
        <a className="button" href={address} download>
          <Download size={16} /> OpenAPI
        </a>
      </Heading>
      <Loaded query={useFixed<OpenApi>(address)}>{(api) => <Endpoints api={api} />}</Loaded>
    </div>
  );
}
