// Starts `talweg lsp` for the shaders and scenes of a workspace.

import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
	const command = workspace.getConfiguration("talweg").get("path", "talweg");
	// By name and not by language, since VS Code itself knows neither.
	const documentSelector = [{ scheme: "file", pattern: "**/*.{wgsl,ron}" }];
	const server = { command, args: ["lsp"] };
	client = new LanguageClient("talweg", "Talweg", server, { documentSelector });
	await client.start();
}

export async function deactivate(): Promise<void> {
	await client?.stop();
}
