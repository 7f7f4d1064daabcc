#include "passes/link/placement.h"

#include "passes/link/header_globals.h"
#include "passes/link/placement_graph.h"

#include <algorithm>

namespace kc {
namespace {

using placement::Node;
using placement::NodeId;

/// Where a declaration's C stands: nowhere yet, in one file, or where several files compile it.
struct Site {
  Symbol file;
  bool shared = false;

  /// Returns whether it changed.
  bool join(const Site &other) {
    if (shared || (!other.shared && file == other.file))
      return false;
    shared = other.shared || !file.empty();
    file = other.file;
    return true;
  }
};

class Placer {
public:
  explicit Placer(core::Program &program) : graph_(program), nodes_(graph_.nodes) {}

  void run() {
    forgetEarlierRun();
    const std::vector<Symbol> firstUser = findNeeded();
    markAddressTaken();
    giveFiles(firstUser);
    promoteSharedDeclarations();
    showTypes();
  }

private:
  static Placement &placementOf(const Node &node) { return node.declaration->placement; }
  static bool hasFile(const Node &node) { return !placementOf(node).file.empty(); }

  static bool isExternal(const Node &node) {
    return (node.function && !node.function->hasBody()) || (node.global && node.global->isExternal);
  }

  static bool isRoot(const Node &node) {
    const Placement &placement = placementOf(node);
    if (node.function && (node.function->kind == core::FunctionKind::Spec ||
                          node.function->kind == core::FunctionKind::Initializer))
      return false;
    return hasFile(node) && placement.visibility != Visibility::Private && !placement.dropped &&
           !node.declaration->attributes.has(AttributeKind::OnDemand);
  }

  void forgetEarlierRun() {
    for (const Node &node : nodes_) {
      Placement &placement = placementOf(node);
      placement.needed = false;
      if (node.data && !hasFile(node))
        placement.visibility = Visibility::Private;
      if (!node.function)
        continue;
      node.function->addressTaken = false;
      if (isMain(*node.function))
        placement.visibility = Visibility::Public;
    }
  }

  /// Sets `needed`, and returns for each node the first file that needs it.
  std::vector<Symbol> findNeeded() {
    std::vector<Symbol> firstUser(nodes_.size());
    const auto reach = [&](NodeId id, Symbol from) {
      Placement &placement = placementOf(nodes_[id]);
      if (placement.needed)
        return;
      placement.needed = true;
      firstUser[id] = placement.file.empty() ? from : placement.file;
      pending_.push_back(id);
    };
    for (NodeId root = 0; root < nodes_.size(); ++root) {
      if (isRoot(nodes_[root]))
        reach(root, {});
      drain([&](NodeId id) {
        for (const auto edges : {nodes_[id].shown, nodes_[id].used})
          for (const NodeId next : edges)
            reach(next, firstUser[id]);
      });
    }
    return firstUser;
  }

  /// Code that is not needed counts too, since it is still analysed and proved.
  void markAddressTaken() {
    for (const Node &node : nodes_)
      for (const NodeId id : node.addressed)
        nodes_[id].function->addressTaken = true;
  }

  void giveFiles(const std::vector<Symbol> &firstUser) {
    for (NodeId id = 0; id < nodes_.size(); ++id)
      if (placementOf(nodes_[id]).needed && !hasFile(nodes_[id]) && !nodes_[id].data)
        settle(nodes_[id], firstUser[id]);
  }

  /// A global is one object and an addressed function has one address, so each needs one file. So
  /// does an instance that is exported as its generic is.
  static void settle(const Node &node, Symbol firstUser) {
    Placement &placement = placementOf(node);
    if (isExternal(node))
      return;
    if (node.function && llvm::any_of(node.function->typeArguments, mentionsPrivateType))
      placement.visibility = Visibility::Private;
    if (node.global || node.function->addressTaken || placement.visibility != Visibility::Private)
      placement.file = firstUser;
    else
      placement.staticHeader = false;
  }

  static bool mentionsPrivateType(const core::Type *type) {
    if (const core::DataType *data = type->data)
      return data->placement.file.empty() ? llvm::any_of(data->typeArguments, mentionsPrivateType)
                                          : !showsFields(*data);
    return (type->element && mentionsPrivateType(type->element)) ||
           llvm::any_of(type->parameters, mentionsPrivateType);
  }

  void promoteSharedDeclarations() {
    sites_.resize(nodes_.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      Placement &placement = placementOf(nodes_[id]);
      if (!placement.needed)
        continue;
      const bool definedInC = isExternal(nodes_[id]);
      if (definedInC && !mayStayInSource(nodes_[id]))
        placement.visibility = std::max(placement.visibility, Visibility::Internal);
      if (!definedInC && !hasFile(nodes_[id]))
        continue;
      sites_[id] = {placement.file, definedInC};
      pending_.push_back(id);
    }
    drain([&](NodeId id) {
      const Node &node = nodes_[id];
      const Site site = sites_[id];
      for (const NodeId next : node.shown)
        useFrom(site, next);
      for (const NodeId next : node.used)
        useFrom({site.file, site.shared || isBodyInHeader(node)}, next);
    });
  }

  /// As KaRaMeL does, so that a header which only the .c includes may define the function.
  static bool mayStayInSource(const Node &external) {
    return external.function && hasFile(external) &&
           external.function->attributes.has(AttributeKind::OnDemand);
  }

  static bool isBodyInHeader(const Node &node) {
    return placementOf(node).staticHeader && placementOf(node).visibility != Visibility::Private;
  }

  void useFrom(const Site &site, NodeId id) {
    Placement &placement = placementOf(nodes_[id]);
    if (!hasFile(nodes_[id])) {
      if (sites_[id].join(site))
        pending_.push_back(id);
    } else if (placement.visibility == Visibility::Private &&
               (site.shared || site.file != placement.file)) {
      placement.visibility = Visibility::Internal;
      pending_.push_back(id);
    }
  }

  /// Raises each type to the header that shows it, in a signature, a field or an inline body. An
  /// inline function goes to the header of the inline functions that call it.
  void showTypes() {
    std::vector<Visibility> header(nodes_.size(), Visibility::Private);
    const auto show = [&](NodeId id, Visibility level) {
      if (header[id] >= level)
        return;
      header[id] = level;
      Placement &placement = placementOf(nodes_[id]);
      if (nodes_[id].data || hasFile(nodes_[id]))
        placement.visibility = std::max(placement.visibility, level);
      pending_.push_back(id);
    };
    for (NodeId id = 0; id < nodes_.size(); ++id)
      if (placementOf(nodes_[id]).needed) {
        show(id, placementOf(nodes_[id]).visibility);
        if (isExternal(nodes_[id]))
          for (const NodeId type : nodes_[id].shown)
            show(type, Visibility::Internal);
      }
    drain([&](NodeId id) {
      const Node &node = nodes_[id];
      const bool hides = node.data && node.data->attributes.has(AttributeKind::Abstract);
      for (const NodeId next : node.shown)
        show(next, hides ? Visibility::Internal : header[id]);
      if (isDefinedWhereDeclared(node))
        for (const NodeId next : node.used)
          if (nodes_[next].data || isDefinedWhereDeclared(nodes_[next]))
            show(next, header[id]);
    });
  }

  static bool isDefinedWhereDeclared(const Node &node) {
    return !isExternal(node) && (placementOf(node).staticHeader || !hasFile(node));
  }

  template <typename Visit>
  void drain(Visit &&visit) {
    while (!pending_.empty()) {
      const NodeId id = pending_.back();
      pending_.pop_back();
      visit(id);
    }
  }

  placement::Graph graph_;
  const std::vector<Node> &nodes_;
  std::vector<Site> sites_;
  std::vector<NodeId> pending_;
};

} // namespace

void placeDeclarations(core::Program &program) {
  placement::keepOnlyConstantsInHeaders(program);
  Placer(program).run();
}

} // namespace kc
