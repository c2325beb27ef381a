import { createContext, use } from "react";
import { request, url } from "./client";
import { hasStatus } from "./queries";
import type { Role, Session } from "./types";

export const ROLES: Role[] = ["submit", "review", "admin"];
export const SessionContext = createContext<Session | null>(null);

export const useSession = () => use(SessionContext)!;

export const useCan = (role: Role) => ROLES.indexOf(useSession().token.role) >= ROLES.indexOf(role);

/** The server answers with a cookie that scripts can't read, so the page keeps no secret. */
export async function signIn(token: string) {
  const invalid = new Error("that token isn't valid, or it has been revoked");
  if (!/^[\w-]+$/.test(token)) throw invalid;
  const headers = { Authorization: `Bearer ${token}` };
  return request<Session>(url("session"), { method: "POST", headers }).catch((error) => {
    throw hasStatus(error, 401) ? invalid : error;
  });
}

export const currentSession = () =>
  request<Session>(url("session")).catch((error) => {
    if (hasStatus(error, 401)) return null;
    throw error;
  });

/** The token in a sign-in link, taken out of the address bar. */
export function takeLinkToken(): string | undefined {
  const token = location.hash.match(/^#token=(.*)/)?.[1];
  if (token !== undefined) location.replace("#/");
  return token;
}
