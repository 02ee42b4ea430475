def model(dbt, session):
    from ab_shrinkage.warehouse import Warehouse, tables

    warehouse = Warehouse(session, dbt.ref("stg_shrinkage__settings"))
    toplines = warehouse.read(dbt.ref("int_shrinkage__toplines"))
    return warehouse.write(tables.programme(toplines, warehouse.settings))
