// The API view: the service's OpenAPI description, with a form to try each operation.

import { request, send } from "./api.js";
import { $, element, note, pill, quiet } from "./dom.js";

const TONES = { get: "", post: "good", delete: "bad" };

/** The descriptions use one piece of Markdown: `code`. */
const prose = (text = "") => text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));

function fields(schema, description) {
  const target = (schema.items ?? schema).$ref?.split("/").at(-1);
  return Object.entries(description.components.schemas[target]?.properties ?? {}).flatMap(([name, field]) => {
    const kinds = (field.anyOf ?? [field]).map((one) => one.enum?.join(" or ") ?? one.type ?? "object");
    return [element("dt", {}, element("code", {}, name)), element("dd", {}, kinds.join(" or "), field.description && ". ", prose(field.description))];
  });
}

function inputFor({ name, schema, required }) {
  const choices = schema.enum ?? (schema.type === "boolean" && ["false", "true"]);
  return choices
    ? element("select", { name }, choices.map((choice) => new Option(choice)))
    : element("input", { name, required, autocomplete: "off" });
}

async function answerTo(method, template, parameters, form) {
  const value = (name) => form.elements.namedItem(name).value;
  const url = template.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(value(name)));
  const query = parameters.filter((one) => one.in === "query" && value(one.name)).map(({ name }) => [name, value(name)]);
  const response = await send(method, url, { query, body: form.querySelector("[type=file]")?.files[0] });
  const kind = response.headers.get("content-type") ?? "";
  const status = pill(String(response.status), response.ok ? "good" : "bad");
  if (kind.startsWith("image/")) {
    return [status, element("p", {}, element("img", { alt: "The answer", src: URL.createObjectURL(await response.blob()) }))];
  }
  const text = await response.text();
  return [status, element("pre", { tabIndex: 0 }, text && kind.includes("json") ? JSON.stringify(JSON.parse(text), null, 2) : text)];
}

function operationView(method, url, operation, description) {
  const { parameters = [], requestBody, responses } = operation;
  const answer = element("div", { ariaLive: "polite" });
  const schema = Object.values(responses)[0].content?.["application/json"]?.schema ?? {};
  const statuses = Object.entries(responses).flatMap(([status, response]) => [
    element("dt", {}, status),
    element("dd", {}, prose(response.description)),
  ]);
  const form = element(
    "form",
    { className: "form" },
    operation.description && element("p", {}, prose(operation.description)),
    parameters.map((one) => element("label", {}, element("span", {}, one.name, " ", quiet(one.description ?? "")), inputFor(one))),
    requestBody && element("label", {}, element("span", {}, "body ", quiet(requestBody.description)), element("input", { type: "file", required: true })),
    element("div", {}, element("button", {}, "Send")),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    const parts = await answerTo(method.toUpperCase(), url, parameters, form).catch((error) => [note(error.message, "bad")]);
    answer.replaceChildren(...parts);
  };
  const summary = element("summary", {}, pill(method.toUpperCase(), TONES[method]), element("code", {}, url), quiet(operation.summary));
  const reference = Object.entries({ "Fields of the answer": fields(schema, description), Statuses: statuses })
    .filter(([, rows]) => rows.length)
    .flatMap(([heading, rows]) => [element("h3", {}, heading), element("dl", {}, rows)]);
  const body = element("div", { className: "columns" }, element("div", {}, form, answer), element("div", {}, reference));
  return element("details", { className: "operation" }, summary, body);
}

const card = (title, ...content) => element("div", { className: "card padded" }, element("h2", {}, title), ...content);

function cards(description) {
  const operations = Object.entries(description.paths).flatMap(([url, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ url, method, operation })));
  const groups = [...Map.groupBy(operations, ({ operation }) => operation.tags[0])].map(([tag, members]) =>
    card(tag, members.map(({ method, url, operation }) => operationView(method, url, operation, description))));
  const paragraphs = description.info.description.split("\n\n").map((text) => element("p", {}, prose(text)));
  return [
    card(`${description.info.title} ${description.info.version}`, element("p", {}, "Open an operation to read about it and try it. Tools can read ", element("a", { href: "/openapi.json" }, "openapi.json"), ".")),
    ...groups,
    card("Live frames", element("div", { className: "prose" }, paragraphs)),
  ];
}

export const api = {
  async open() {
    const content = await request("GET", "/openapi.json").then(cards, (error) => [note(error.message, "bad")]);
    $("view-api").replaceChildren(...content);
  },
  close() {},
};
