export interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  description?: string;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
}

type Content = { content?: Record<string, { schema?: Schema }> };

export interface Operation {
  tags: string[];
  summary: string;
  description?: string;
  parameters?: { name: string; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

export interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

/** A schema in TypeScript's notation. */
export function notation(schema: Schema, api: OpenApi, indent = ""): string {
  const inner = (one: Schema, deeper = indent) => notation(one, api, deeper);
  if (schema.$ref) return inner(api.components.schemas[schema.$ref.split("/").at(-1)!] ?? {});
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map((one) => inner(one)).join(" | ");
  const values = schema.enum ?? (schema.const === undefined ? null : [schema.const]);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map((one) => inner(one)).join(", ")}]`;
  if (schema.items) return `Array<${inner(schema.items)}>`;
  if (!schema.properties) return schema.format ?? schema.type ?? "binary";
  const lines = Object.entries(schema.properties).map(([name, one]) => {
    const fallback = one.default === undefined ? "" : ` = ${JSON.stringify(one.default)}`;
    const remark = one.description ? `  // ${one.description}` : "";
    return `${indent}  ${name}: ${inner(one, `${indent}  `)}${fallback}${remark}\n`;
  });
  return `{\n${lines.join("")}${indent}}`;
}

/** What an operation takes and gives, as titled schemas. */
export function parts({ parameters, requestBody, responses }: Operation): [string, Schema][] {
  const named = (parameters ?? []).map(({ name, schema }) => [name, schema]);
  const bodies = (title: string, body?: Content) =>
    Object.entries(body?.content ?? {}).map(([type, { schema }]): [string, Schema] => [
      `${title} (${type})`,
      schema ?? {},
    ]);
  const inputs: [string, Schema] = ["Parameters", { properties: Object.fromEntries(named) }];
  return [
    ...(named.length ? [inputs] : []),
    ...bodies("Body", requestBody),
    ...bodies("Answer", responses["200"] ?? responses["201"]),
  ];
}
