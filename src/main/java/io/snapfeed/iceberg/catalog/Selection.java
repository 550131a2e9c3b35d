package io.snapfeed.iceberg.catalog;

import io.snapfeed.event.Glob;
import io.snapfeed.event.TableName;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Which tables of the catalogs the settings include. */
public record Selection(List<Glob> include, List<Glob> exclude) {
  public static final Selection ALL = new Selection(List.of(new Glob("*")), List.of());

  public boolean selects(String table) {
    return include.stream().anyMatch(glob -> glob.matches(table)) && !excludes(table);
  }

  public boolean excludes(String table) {
    return exclude.stream().anyMatch(glob -> glob.matches(table));
  }

  public boolean selects(String catalog, String table) {
    return selects(table)
        && TableName.parse(table).filter(name -> name.catalog().equals(catalog)).isPresent();
  }

  /** The catalog's tables that are named in full, and so need no listing. */
  public Set<String> exactNames(String catalog) {
    return include.stream()
        .filter(Glob::isExact)
        .map(Glob::pattern)
        .filter(table -> selects(catalog, table))
        .collect(Collectors.toSet());
  }

  /** Whether a glob could match a table in this namespace or below it. */
  public boolean mayReach(String catalog, List<String> namespace) {
    String prefix = new TableName(catalog, namespace, "").toString();
    return include.stream()
        .filter(glob -> !glob.isExact())
        .map(Glob::literalPrefix)
        .anyMatch(literal -> literal.startsWith(prefix) || prefix.startsWith(literal));
  }

  /**
   * The namespaces that the globs spell out, so that listing can start there and needs no right
   * above them.
   */
  public Set<List<String>> roots(String catalog) {
    Set<List<String>> roots = new LinkedHashSet<>();
    for (Glob glob : include) {
      List<String> parts = TableName.split(glob.literalPrefix());
      boolean namesCatalog =
          parts.size() > 1 ? parts.get(0).equals(catalog) : catalog.startsWith(parts.get(0));
      if (!glob.isExact() && namesCatalog) {
        roots.add(parts.size() > 1 ? parts.subList(1, parts.size() - 1) : List.of());
      }
    }
    return roots;
  }
}
