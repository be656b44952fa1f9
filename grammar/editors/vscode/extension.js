// An extension that claims .ml for OCaml outranks `firstLine`, so the marker is also applied here.
const vscode = require("vscode");

const marker = new RegExp(require("./package.json").contributes.languages[0].firstLine);

function claim(document) {
  if (document.fileName.endsWith(".ml") && document.languageId !== "hypo" && marker.test(document.lineAt(0).text)) {
    vscode.languages.setTextDocumentLanguage(document, "hypo");
  }
}

exports.activate = (context) => {
  vscode.workspace.textDocuments.forEach(claim);
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(claim));
};
