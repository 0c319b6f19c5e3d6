#include "Targets/Hls/C/Statements.h"

namespace polyperfect::hls {

namespace {

/// A statement with the position of the one that holds it.
struct Place {
  Statement *statement;
  std::optional<size_t> parent;
};

} // namespace

static void listPlaces(Statements &statements, std::optional<size_t> parent,
                       std::vector<Place> &places) {
  for (Statement &statement : statements) {
    size_t own = places.size();
    places.push_back({&statement, parent});
    listPlaces(statement.body, own, places);
    listPlaces(statement.otherwise, own, places);
  }
}

static void sweep(Statements &statements, const llvm::BitVector &isRead) {
  llvm::erase_if(statements,
                 [](const Statement &own) { return !own.isNeeded; });
  for (Statement &statement : statements) {
    sweep(statement.body, isRead);
    sweep(statement.otherwise, isRead);
    if (statement.kind == Statement::Kind::If
            ? statement.body.empty()
            : statement.target && !isRead[*statement.target]) {
      std::swap(statement.text, statement.alternative);
      std::swap(statement.body, statement.otherwise);
    }
  }
}

llvm::BitVector prune(Statements &statements, unsigned numVariables) {
  std::vector<Place> places;
  listPlaces(statements, std::nullopt, places);
  std::vector<llvm::SmallVector<size_t, 1>> writers(numVariables);
  llvm::SmallVector<size_t> worklist;
  for (auto [position, place] : llvm::enumerate(places)) {
    const Statement &statement = *place.statement;
    if (statement.target && statement.alternative.empty())
      writers[*statement.target].push_back(position);
    else if (statement.kind != Statement::Kind::If)
      worklist.push_back(position);
  }
  llvm::BitVector isRead(numVariables);
  while (!worklist.empty()) {
    auto [statement, parent] = places[worklist.pop_back_val()];
    if (std::exchange(statement->isNeeded, true))
      continue;
    if (parent)
      worklist.push_back(*parent);
    for (Variable variable : statement->reads) {
      if (!isRead[variable])
        llvm::append_range(worklist, writers[variable]);
      isRead.set(variable);
    }
  }
  sweep(statements, isRead);
  return isRead;
}

void print(const Statements &statements, unsigned depth, std::string &code) {
  std::string margin(2 * depth, ' ');
  for (const Statement &statement : statements) {
    code += margin;
    if (statement.kind == Statement::Kind::Simple) {
      code += statement.text + "\n";
      continue;
    }
    for (const Statement *link = &statement;; link = &link->otherwise.front()) {
      code += link->kind == Statement::Kind::If ? "if (" + link->text + ") {\n"
                                                : link->text + " {\n";
      print(link->body, depth + 1, code);
      code += margin + "}";
      if (link->otherwise.empty())
        break;
      code += " else ";
      if (link->otherwise.size() > 1 ||
          link->otherwise.front().kind != Statement::Kind::If) {
        code += "{\n";
        print(link->otherwise, depth + 1, code);
        code += margin + "}";
        break;
      }
    }
    code += "\n";
  }
}

} // namespace polyperfect::hls
