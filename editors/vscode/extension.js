// Starts `retake dap` for VS Code's debugger. A manifest alone cannot name a command on PATH.

const vscode = require("vscode");

/** @type {vscode.DebugAdapterDescriptorFactory} */
const adapters = {
  createDebugAdapterDescriptor(session) {
    const command = vscode.workspace.getConfiguration("retake").get("command", "retake");
    return new vscode.DebugAdapterExecutable(command, ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
  },
};

/** @type {vscode.DebugConfigurationProvider} */
const configurations = {
  // With no launch.json, the configuration is empty.
  resolveDebugConfiguration(_folder, configuration) {
    return { ...{ type: "retake", request: "launch", name: "Play" }, ...configuration };
  },
};

/** @param {vscode.ExtensionContext} context */
exports.activate = function (context) {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("retake", adapters),
    vscode.debug.registerDebugConfigurationProvider("retake", configurations),
  );
};
